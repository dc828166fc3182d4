"""Which of a table's columns tell its frames and its objects apart."""

from .table import Table


def _times(table: Table) -> list[str]:
    """The columns other than `frame` that may tell frames apart. Boxes in different images never meet either."""
    times = table.about("time", "moment")
    ids = table.about("id", "track") or table.about("name")
    # Different times do no harm where every row is another object.
    if times and ids and not any(map(table.repeats, ids + table.about("identity"))):
        times = []
    return list(filter(table.varies, times + table.about("image")))


def _could_be_ids(table: Table, key: str) -> bool:
    """Whether a column's values come back in later frames, but never within one."""
    in_frames = set(zip(table.cells["frame"], table.cells[key], strict=True))
    return len(in_frames) == len(table) and table.repeats(key) and table.repeats("frame")


def refuse_frames(table: Table) -> None:
    """Refuse a table of several frames, in which an object would meet its own past."""
    cause = "begins another frame; pass one frame's rows, or drop the column if they all belong together"
    for key in filter(table.varies, table.about("frame") or _times(table)):
        table.refuse(table.cells[key] != table.cells[key][:1], key, cause)


def find_frames(table: Table) -> None:
    """Let a vaguer header stand in for a missing `frame` or `id` where that is certain, and refuse it otherwise."""
    times, tracks = _times(table), table.about("track")
    if "id" not in table and tracks:
        table.rename(tracks.pop(0), "id")
    if "id" not in table and "name" in table and ("frame" in table or times):
        table.cells["id"], table.headers["id"] = table.cells["name"], table.headers["name"]
    if "frame" not in table and "time" in times and "id" in table and table.repeats("id"):
        table.rename("time", "frame")
    if "frame" not in table:
        table.question(times, "the frame, which must be a number", "frame")
    elif table.varies("frame"):
        if "id" not in table:
            tracks = table.about("identity") + [key for key in table.about("unknown") if _could_be_ids(table, key)]
        table.question(tracks, "the id of each object", "id")
