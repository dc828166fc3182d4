"""The `collisionlab` command. Each subcommand is a function that declares its arguments and sets `run`."""

import argparse
import ast
import json
import re
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from ..columns.headers import Columns
from ..formats import load_scene
from ..paths import user_path
from .lab import open_lab

# A message that names an argument of `load_scene` gets that argument's flag as a hint.
_FLAGS = {
    "layers": "--layers NAME",
    "columns": "--columns HEADER=MEANING ...",
    "decimal": "--decimal MARK",
    "encoding": "--encoding NAME",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _port(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 65535):
        raise argparse.ArgumentTypeError(f"must be a number from 1 to 65535, not {text!r}")
    return int(text)


def _lab(args: argparse.Namespace) -> None:
    open_lab(args.folder, port=args.port, browser=not args.no_browser, update=args.update)


def _declare_lab(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        metavar="DIR",
        nargs="?",
        type=user_path,
        default=Path("collisionlab-course"),
        help="where your copy lives; files already there are kept (default: %(default)s)",
    )
    parser.add_argument("--port", type=_port, help="serve on this port (default: the first free from 8888)")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    about = "move the files that differ from the installed course into a backup folder, and bring the new ones"
    parser.add_argument("--update", action="store_true", help=about)
    parser.set_defaults(run=_lab)


def _method(text: str) -> tuple[str, dict[str, Any]]:
    """A name, or name:option=value,option=value."""
    name, _, options = text.partition(":")
    options = re.sub(r"(?<==)(true|false)\b", lambda word: word[0].title(), options)
    try:
        call: Any = ast.parse(f"method({options})", mode="eval").body
        if call.args:
            raise ValueError
        return name, {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}
    except (SyntaxError, ValueError, AttributeError):
        raise argparse.ArgumentTypeError(f"must look like quadtree:capacity=8,loose=True, not {text!r}") from None


def _columns(words: list[str] | None) -> Columns:
    """Words such as px=xmin become a dict, and others stay the list of every column's meaning."""
    if not (words and all("=" in word for word in words)):
        return words
    return {header: meaning or None for header, _, meaning in (word.rpartition("=") for word in words)}


def _advise(args: argparse.Namespace) -> None:
    from ..experiments import Contender, advise, export_merged, save_results  # Only this command needs pandas.

    for path in filter(None, (args.csv, args.export)):
        if path.exists():
            raise FileExistsError(f"{path} exists and is left as it is; name a new file")
    if args.export and args.export.suffix.lower() not in (".tmx", ".tmj", ".json"):
        raise ValueError(f"--export takes a file that ends in .tmx, .tmj or .json, not {args.export}")
    try:
        scene = load_scene(
            args.file, args.layers, columns=_columns(args.columns), decimal=args.decimal, encoding=args.encoding
        )
    except ValueError as error:
        flags = [flag for name, flag in _FLAGS.items() if f"{name}=" in str(error)]
        raise ValueError(f"{error} (here: {', '.join(flags)})" if flags else error) from None
    if args.export and scene.dim != 2:
        raise ValueError(f"--export writes a Tiled map, which is 2D, and {args.file} is {scene.dim}D")
    given = {name: value for name in ("frame_ms", "movers", "budget") if (value := getattr(args, name)) is not None}
    try:
        table = advise(scene, baseline=args.baseline and Contender(*args.baseline), show=False, **given)
    except TypeError as error:  # The baseline has no such option, or its value is of the wrong kind.
        raise ValueError(error) from None
    shown = table[["method", "median_ms", "worst_ms", "box_tests", "node_visits", "status", "options"]]
    shown = shown.assign(method=table["method"].mask(table["baseline"], table["method"] + " (yours)"))
    counts: Any = dict.fromkeys(["box_tests", "node_visits"], "{:,.0f}".format)
    ranking = shown.to_string(index=False, na_rep="-", float_format="{:.3f}".format, formatters=counts)
    encoding = sys.stdout.encoding or "utf-8"  # A console may lack the letters of a name.
    print(f"{table.attrs['report']}\n\n{ranking}".encode(encoding, "replace").decode(encoding))
    if args.csv:
        save_results(table.assign(options=table["options"].map(json.dumps)), args.csv)
    if args.export:
        print(f"\nWrote {export_merged(scene, args.export):,} merged rectangles to {args.export}")


def _declare_advise(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", type=user_path, help="a Tiled map, a table of boxes, a GeoJSON file or a mesh")
    add("--layers", metavar="NAME", nargs="+", action="extend", help="the layers that collide")
    about = "what a table's columns mean: as px=xmin, with nothing after = to ignore one; or every column's meaning"
    add("--columns", metavar="HEADER=MEANING", nargs="+", help=about)
    add("--decimal", metavar="MARK", choices=[".", ","], help="a table's decimal mark, . or ,")
    add("--encoding", metavar="NAME", help="that of a text that is not Unicode, such as shift_jis")
    add("--baseline", metavar="METHOD", type=_method, help="what you use now, as sweep or quadtree:capacity=8")
    add("--frame-ms", metavar="MS", type=float, help="the time that a frame may take (default: 16.7)")
    add("--movers", metavar="N", type=int, help="simulated movers for a level without motion (default: 1 per 100)")
    add("--budget", metavar="SECONDS", type=float, help="the time to spend on measuring (default: 12)")
    add("--csv", metavar="NEW.csv", type=user_path, help="write the ranking to a new file")
    add("--export", metavar="NEW.tmx", type=user_path, help="write the walls as merged rectangles to a new Tiled map")
    parser.set_defaults(run=_advise)


def main(argv: Sequence[str] | None = None) -> int:
    parser = _Parser(prog="collisionlab", description="A notebook course on collision detection.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {version('collisionlab')}")
    commands = parser.add_subparsers(dest="command", required=True)
    _declare_lab(commands.add_parser("lab", help="copy the course to a folder and open it in JupyterLab"))
    about = "find the method that suits a scene, with its options and the reason"
    _declare_advise(commands.add_parser("advise", help=about, description=about))
    args = parser.parse_args(argv)
    try:
        args.run(args)
    except (OSError, ValueError, ImportError, MemoryError) as error:
        print(f"collisionlab {args.command}:", *str(error).splitlines(), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
