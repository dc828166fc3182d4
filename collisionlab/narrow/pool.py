"""Many shapes in shared arrays, so that one kernel call places, bounds or tests them all.

pool = ShapePool(dim)
ids = pool.add(shapes)                  # consecutive ids, never reused; placed copies share their geometry
ids = pool.add_boxes(boxes)             # solid boxes, with no Python object or hierarchy each
pool.place(ids, offsets, rotations)     # absolute: each as added, placed so, exactly as `Shape.placed` does
pool.boxes(ids)                         # (k, 2d), exactly `Shape.box`
pool.intersects(pairs)                  # bool (m,), for int64 ids (m, 2)
pool.shape(id)                          # the Shape as it is placed now, made on demand
pool.remove(ids)                        # frees their geometry
"""
