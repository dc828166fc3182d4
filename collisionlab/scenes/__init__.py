"""Scenes: boxes over frames, and their seeded generators."""

from .cloth import deforming_mesh
from .frames import Change, Frame
from .generators import GENERATORS, blend, clustered, mixed_sizes, slivers, tile_walls, uniform
from .scene import Scene

__all__ = [
    "GENERATORS",
    "Change",
    "Frame",
    "Scene",
    "blend",
    "clustered",
    "deforming_mesh",
    "mixed_sizes",
    "slivers",
    "tile_walls",
    "uniform",
]
