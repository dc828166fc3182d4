"""Load files as large as the manual allows, each in a process of its own with 6 GB of address space (Linux).

python -m tools.limits [CASE ...] [--scale 0.1]
"""

import argparse
import multiprocessing
import resource
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from collisionlab.formats import load_scene
from collisionlab.limits import MAX_FRAMES, MAX_OBJECTS

ADDRESS_SPACE = 6 * 10**9
FIRST = 10**7  # row k is written as FIRST + k, which has eight digits


class Case(NamedTuple):
    suffix: str
    rows: int
    write: Callable[[Path, int], None]
    bytes_each: int  # what the manual says that it needs
    frame_digits: int = 8  # a frame is 10**frame_digits rows


def _text(head: str, row: str, tail: str, path: Path, count: int) -> None:
    """In `row`, the letters S to Z stand for the digits of the row's number."""
    template = np.frombuffer(row.encode(), np.uint8)
    with path.open("wb") as file:
        file.write(head.encode())
        for start in range(0, count, 100_000):
            numbers = FIRST + np.arange(start, min(start + 100_000, count))
            rows = np.tile(template, (len(numbers), 1))
            for power, letter in enumerate(b"ZYXWVUTS"):
                rows[:, template == letter] = (ord("0") + numbers // 10**power % 10)[:, None]
            file.write(rows.tobytes())
        file.seek(-1, 1)  # the last row's separator
        file.write(tail.encode())


def _table(header: str, row: str) -> Callable[[Path, int], None]:
    return partial(_text, f"{header}\n", f"{row}\n", "\n")


def _array(path: Path, count: int) -> None:
    np.save(path, (FIRST + np.arange(count))[:, None] + [0.0, 0, 0, 1, 1, 1])


def _features(geometry: str) -> Callable[[Path, int], None]:
    feature = '{"type":"Feature","geometry":{' + geometry + "}},"
    return partial(_text, '{"type":"FeatureCollection","features":[', feature, "]}")


# In every case, a row's box begins at the row's number.
CASES = {
    "boxes": Case(".csv", MAX_OBJECTS // 2, _table("xmin,ymin,xmax,ymax", "STUVWXYZ,XYZ.25,STUVWXYZ.5,XYZ.875"), 150),
    "named": Case(".csv", MAX_OBJECTS, _table("id,type,x,y,w,h,angle", "nSTUVWXYZ,wall Z,STUVWXYZ,XYZ.5,1,1,0"), 270),
    "wide": Case(
        ".csv",
        MAX_OBJECTS,
        _table("x,y,z,w,h,d,r,id,type,layer,activity,category,mask,a,b", "STUVWXYZ,Z,Y,1,1,1,,STUVWXYZ,t,l,1,1,Z,0,0"),
        270,
    ),
    "recording": Case(
        ".csv", MAX_OBJECTS, _table("frame,id,x,y,z,r,type", "STUV,nWXYZ,STUVWXYZ,YZ.5,V,0,ball"), 270, 4
    ),
    "frames": Case(".csv", MAX_FRAMES, _table("frame,x,y,w,h", "STUVWXYZ,STUVWXYZ,0,1,1"), 1800, 0),
    "array": Case(".npy", MAX_OBJECTS, _array, 270),
    "points": Case(".geojson", 2_000_000, _features('"type":"Point","coordinates":[STUVWXYZ,1XYZ.5]'), 1600),
}


def _load(path: Path, case: Case, count: int) -> int:
    """The bytes that loading adds to the peak resident memory."""
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    load_scene({"xmin": [0], "xmax": [1]})  # the kernels' memory is not the file's
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    scene = load_scene(path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    last = scene.frame(scene.n_frames - 1) if scene.n_frames > 1 else scene
    rows = np.arange(count)[-(10**case.frame_digits) :]
    if not np.array_equal(last.boxes[:, 0], FIRST + rows):
        raise SystemExit(f"{path.name}: the boxes are wrong")
    return (peak - before) * 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=", ".join(CASES))
    parser.add_argument("--scale", type=float, default=1.0, help="a share of each case's size")
    options = parser.parse_args()
    over = []
    for name in options.cases or CASES:
        case = CASES[name]
        count = round(case.rows * options.scale)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, name + case.suffix)
            # A fresh process for each step, because a child inherits its parent's peak.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
                pool.submit(case.write, path, count).result()
                peak = pool.submit(_load, path, case, count).result()
            size = path.stat().st_size / 2**20
        print(
            f"{name}: {count:,} in {size:,.0f} MiB, {peak / count:,.0f} bytes each of {case.bytes_each:,}", flush=True
        )
        over += [name] * (peak > count * case.bytes_each)
    if over:
        raise SystemExit(f"more memory than the manual says: {', '.join(over)}")


if __name__ == "__main__":
    main()
