"""Re-execute and clean the course's notebooks, or render them as a static book."""

import argparse
import hashlib
import json
import re
import sys
from collections import Counter
from pathlib import Path

import nbformat
from book import SETUP, write_book
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

ROOT = Path(__file__).resolve().parent.parent
CHAPTERS = sorted(ROOT.glob("notebooks/*.ipynb"))
MAX_BYTES = 1_100_000
CELL_SECONDS = 600
WIDGET = "application/vnd.jupyter.widget"
STILL = re.compile(r'<div class="cl-still"><style>.*?</style>(<img [^>]*>)?')
COMPILING = re.compile(r"^Compiling the kernels .*\n", re.MULTILINE)  # true only of the machine that ran the cell
BASE64 = re.compile(r"[\w+/]{200,}")
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
LOCAL_PATH = re.compile(
    "|".join(re.escape(folder) for folder in (str(ROOT), sys.prefix, "site-packages"))
    + r"|(?<![\w./])/(home|Users|root|tmp|var/folders)/|\b[A-Z]:\\+Users\b"
)


def _without_notice(output: nbformat.NotebookNode) -> bool:
    """Drop the line by which a cell says that it compiles, and say whether anything is left."""
    if output.output_type == "stream":
        output.text = COMPILING.sub("", output.text)
    return output.get("text") != ""


def _without_widget(output: nbformat.NotebookNode) -> bool:
    """Drop what needs a live kernel, and say whether anything worth showing is left."""
    data = output.get("data", {})
    live = [mime for mime in data if mime.startswith(WIDGET)]
    if not live:
        return True
    for mime in [*live, "text/plain"]:  # a widget's text is a repr, which tells a reader nothing
        data.pop(mime, None)
    return bool(data)


def _with_one_picture(output: nbformat.NotebookNode) -> list[nbformat.NotebookNode]:
    """A view's still holds its picture twice. Keep the plain one, which any reader shows, and the words below it."""
    data = output.get("data", {})
    if not (still := STILL.match(data.get("text/html", ""))):
        return [output]
    words = data.pop("text/html")[still.end() :]
    return [output, nbformat.v4.new_output("display_data", {"text/html": f"<div>{words}"})]


def clean(notebook: nbformat.NotebookNode) -> None:
    """Strip widgets, timestamps and editor state, and name each cell after its text."""
    notebook.metadata = nbformat.from_dict(METADATA)
    notebook.nbformat_minor = 5
    seen: Counter[str] = Counter()
    for cell in notebook.cells:
        digest = hashlib.sha256(cell.source.encode()).hexdigest()[:8]
        cell.id = f"{digest}-{seen[digest]}" if seen[digest] else digest
        seen[digest] += 1
        cell.metadata = {key: cell.metadata[key] for key in ("tags", "jupyter") if cell.metadata.get(key)}
        if cell.cell_type == "code":
            kept = [each for each in cell.outputs if _without_widget(each) and _without_notice(each)]
            cell.outputs = [part for each in kept for part in _with_one_picture(each)]


def _readable_text(cell: nbformat.NotebookNode) -> str:
    """A cell's source and outputs, less the pictures, whose base64 can spell anything."""
    parts = [cell.source]
    for output in cell.get("outputs", []):
        parts.append(output.get("text", ""))
        parts += map(str, output.get("data", {}).values())
    return BASE64.sub("", "\n".join(parts))


def errors(notebook: nbformat.NotebookNode) -> list[str]:
    """What went wrong when a notebook ran."""
    found = []
    for number, cell in enumerate(notebook.cells):
        if cell.cell_type == "code" and cell.source.strip() and cell.execution_count is None:
            found.append(f"cell {number} was not run")
        if path := LOCAL_PATH.search(_readable_text(cell)):
            found.append(f"cell {number} holds a local path: {path.group()}")
        for output in cell.get("outputs", []):
            if output.output_type == "error":
                found.append(f"cell {number} holds an error: {output.ename}: {output.evalue}")
            elif output.get("name") == "stderr":
                found.append(f"cell {number} holds a warning: {output.text.strip()[:300]}")
    return found


def faults(notebook: nbformat.NotebookNode) -> list[str]:
    """What makes a notebook unfit to be stored, and read without a kernel."""
    found, text = errors(notebook), json.dumps(notebook)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    if WIDGET in text:
        found.append("it holds widget state")
    if not any(mime.startswith("image/") for output in outputs for mime in output.get("data", {})):
        found.append("it shows no picture without a kernel")
    if len(text) > MAX_BYTES:
        found.append(f"it weighs {len(text) / 1e6:.2f} MB, over the limit of {MAX_BYTES / 1e6} MB")
    return found


class Unfit(Exception):
    """A notebook cannot be read or run."""


def executed(path: Path, setup: str = "") -> nbformat.NotebookNode:
    """A notebook, run after the code `setup` and cleaned."""
    try:
        notebook = nbformat.read(path, as_version=4)
    except (OSError, ValueError, nbformat.ValidationError) as error:
        raise Unfit(f"it cannot be read: {error}") from None
    notebook.cells.insert(0, nbformat.v4.new_code_cell(setup))
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=CELL_SECONDS,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": str(path.parent)}},
    )
    try:
        client.execute()
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        raise Unfit(error) from None
    del notebook.cells[0]
    clean(notebook)
    return notebook


def execute(path: Path) -> list[str]:
    """Run a notebook and return its faults. The file is rewritten only if there are none."""
    try:
        notebook = executed(path)
    except Unfit as error:
        return [str(error)]
    found = faults(notebook)
    if not found:
        path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
    return found


def make_book(root: Path, folder: Path, chapters: list[Path]) -> list[str]:
    """Record these chapters, write the book, and return its faults. If a chapter fails, nothing is written."""
    played, found = {}, []
    for path in chapters:
        print(f"recording {path.name}", flush=True)
        try:
            played[path.resolve()] = notebook = executed(path, SETUP)
            found += [f"{path.name}: {error}" for error in errors(notebook)]
        except Unfit as error:
            found.append(f"{path.name}: {error}")
    return found or write_book(root, folder, played)


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    run = commands.add_parser("execute", help="re-execute and clean notebooks in place")
    run.add_argument("notebooks", nargs="*", type=Path, default=CHAPTERS, help="default: every chapter")
    render = commands.add_parser("book", help="run the chapters, and write them and the manual as offline HTML")
    render.add_argument("folder", nargs="?", type=Path, default=ROOT / "build" / "book")
    render.add_argument("--only", nargs="*", type=Path, default=CHAPTERS, help="the others show their stored stills")
    arguments = parser.parse_args(argv)

    if arguments.command == "book":
        found = make_book(ROOT, arguments.folder, arguments.only)
        print(*found or [arguments.folder / "index.html"], sep="\n")
        return int(bool(found))
    failed = False
    for path in arguments.notebooks:
        found = execute(path)
        failed |= bool(found)
        verdict = "left unchanged, because" if found else f"ok, {path.stat().st_size / 1e6:.2f} MB"
        print(f"{path.name}: {verdict}", *found, sep="\n  ", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
