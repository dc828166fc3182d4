"""What the compiled code of both phases shares: the decorators and their cache, a stack, and the log of steps."""

from .compiler import Function, allocating_kernel, direct_kernel, inline, kernel, spliced

__all__ = ["Function", "allocating_kernel", "direct_kernel", "inline", "kernel", "spliced"]
