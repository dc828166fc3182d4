"""The `collisionlab` command. Each subcommand is a function that declares its arguments and sets `run`."""

import argparse
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NoReturn

from .lab import open_lab


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _port(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 65535):
        raise argparse.ArgumentTypeError(f"must be a number from 1 to 65535, not {text!r}")
    return int(text)


def _declare_lab(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        metavar="DIR",
        nargs="?",
        type=Path,
        default=Path("collisionlab-course"),
        help="where your copy lives; files already there are kept (default: %(default)s)",
    )
    parser.add_argument("--port", type=_port, help="serve on this port (default: the first free from 8888)")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.set_defaults(run=lambda args: open_lab(args.folder, port=args.port, browser=not args.no_browser))


def main(argv: Sequence[str] | None = None) -> int:
    parser = _Parser(prog="collisionlab", description="A notebook course on collision detection.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {version('collisionlab')}")
    commands = parser.add_subparsers(dest="command", required=True)
    _declare_lab(commands.add_parser("lab", help="copy the course to a folder and open it in JupyterLab"))
    args = parser.parse_args(argv)
    try:
        args.run(args)
    except (OSError, ValueError, ImportError, MemoryError) as error:
        print(f"collisionlab {args.command}:", *str(error).splitlines(), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
