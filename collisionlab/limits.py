"""How large a scene file may be. A file beyond a limit is neither read nor written."""

MAX_FILE_BYTES = 1 << 30
MAX_UNPACKED_BYTES = 1 << 30  # all that one file decompresses to
MAX_OBJECTS = 20_000_000  # tiles, features, triangles or table rows
MAX_FRAMES = 1_000_000
MAX_NESTING = 64  # groups in groups, collections in collections


def check_limit(amount: float, limit: int, what: str) -> None:
    """Refuse an `amount` of `what` (a plural, such as "objects") that is past its limit."""
    if amount > limit:
        raise ValueError(f"{amount:,} {what} is past the limit of {limit:,}")
