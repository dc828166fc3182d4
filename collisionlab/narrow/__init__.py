"""The narrow phase: which shapes do touch, how deep, and when.

A shape is a table of parts (parts.py) under a bounding volume hierarchy (hierarchy.py). Each query has a file:
intersection.py, separation.py (distance), touching.py, containment.py, contact.py, manifold.py, time_of_impact.py
and shape_cast.py. convex/ holds GJK and EPA, linear/ the one core of all casts, and turning/ what spins need.
Every call allocates its own stack and buffers, so threads may share shapes.
"""

from .intersection import intersects
from .separation import distance
from .shapes import Circle, Compound, Convex, Mesh, Polygon, Polyline, Shape

__all__ = ["Circle", "Compound", "Convex", "Mesh", "Polygon", "Polyline", "Shape", "distance", "intersects"]
