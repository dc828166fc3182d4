"""The one core for linear motion. Times of impact, casts, rays and slides all end here.

trees.py    The trees of boxes that a cast walks down, with the walk of rays/ray_walk.py.
touch.py    Where one moving convex piece first touches another.
search.py   The first piece of a whole scenery that it touches.
cast.py     The rule that tells a hit from a mere touch, which is also the rule for seams.
slide.py    The character mover, which is a loop of casts.
scenery.py  The arrays that these kernels read, and how they follow a changing world.
"""
