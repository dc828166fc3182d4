"""The check of an argument that names one entry of a view's menu."""

from collections.abc import Collection


def one_of(what: str, name: object, names: Collection[str]) -> None:
    if name not in names:
        raise ValueError(f"unknown {what} {name!r}; choose from {', '.join(map(repr, names))}")
