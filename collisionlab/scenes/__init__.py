"""Scenes: seeded generators, and one reader per file format."""

from .frames import Change, Frame
from .generators import GENERATORS, clustered, mixed_sizes, slivers, tile_walls, uniform
from .load import load_scene
from .scene import Scene

__all__ = [
    "GENERATORS",
    "Change",
    "Frame",
    "Scene",
    "clustered",
    "load_scene",
    "mixed_sizes",
    "slivers",
    "tile_walls",
    "uniform",
]
