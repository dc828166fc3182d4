"""One reader a file format."""

from .load import load_scene
from .reading import MissingFiles

__all__ = ["MissingFiles", "load_scene"]
