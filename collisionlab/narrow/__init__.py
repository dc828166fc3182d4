"""Who does touch, and when."""

from .queries import distance, intersects
from .shapes import Circle, Compound, Mesh, Polygon, Polyline, Shape

__all__ = ["Circle", "Compound", "Mesh", "Polygon", "Polyline", "Shape", "distance", "intersects"]
