"""Which of a table's columns tell its frames and its objects apart."""

from .table import Table


def find_frames(table: Table) -> None:
    """Let a vaguer header stand in for a missing `frame` or `id` where that is certain, and refuse it otherwise."""
    times = [key for key in table.about("time", "moment") if table.varies(key)]
    tracks = table.about("track")
    if "id" not in table and tracks:
        table.rename(tracks.pop(0), "id")
    if "id" not in table and "name" in table and ("frame" in table or times):
        table.cells["id"], table.headers["id"] = table.cells["name"], table.headers["name"]
    # Different times do no harm where every row is another object.
    if times and "frame" not in table and ("id" not in table or len(set(table.cells["id"])) < len(table)):
        if "id" in table and "time" in times:
            table.rename("time", "frame")
        else:
            table.question(times, "the frame", "frame")
    if "frame" in table and table.varies("frame"):
        table.question(tracks if "id" in table else table.about("identity"), "the id of each object", "id")
