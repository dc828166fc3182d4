"""Scenes: seeded generators, and one reader per file format."""

from .frames import Change, Frame
from .generators import GENERATORS, clustered, mixed_sizes, slivers, tile_walls, uniform
from .scene import Scene

__all__ = [
    "GENERATORS",
    "Change",
    "Frame",
    "Scene",
    "clustered",
    "mixed_sizes",
    "slivers",
    "tile_walls",
    "uniform",
]
