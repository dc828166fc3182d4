"""Live pictures and charts. `@picture` makes a view of a short function; docs/views.md shows how."""

from .controls import Button, Choice, Slider, Text, Toggle
from .parameters import Box, Boxes, Draggable, Frames, Orbit, Point, Pose, Selection, Steps
from .pen import Pen
from .pictures import Picture, picture
from .trace import trace_view
from .view import View

__all__ = [
    "Box",
    "Boxes",
    "Button",
    "Choice",
    "Draggable",
    "Frames",
    "Orbit",
    "Pen",
    "Picture",
    "Point",
    "Pose",
    "Selection",
    "Slider",
    "Steps",
    "Text",
    "Toggle",
    "View",
    "picture",
    "trace_view",
]
