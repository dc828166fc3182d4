"""The layout of a text table: where its header is, what separates the cells, and which cell is whose."""

import csv
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ...arguments import errors_at
from ...columns.headers import (
    FORMAT_COLUMN,
    Columns,
    coordinate_columns,
    listed,
    meanings_of,
)
from ...limits import check_limit
from .cells import BLANKS, is_number

_SEPARATORS = ",;\t| "
_HEADER_SEARCH = 100  # lines that are not empty
_MAX_HEADER_LENGTH = 100_000
_SAVED_SCORE = 100
_SPREADSHEET_ERROR = re.compile(r"#(N/?[AVD]|[\w/]+[!?])")
_NOTE = re.compile(r"|(note|comment|remark|description)s?", re.IGNORECASE)
_WORD = re.compile(r'"[^"]*"|(?:[^\s(\[]|\s*[(\[][^()\[\]]*[)\]]|[(\[])+')  # with any unit after it

ColumnFinder = Callable[[list[str], Columns], dict[str, int]]  # It gives the position of each column to be read.
Lines = list[tuple[int, str]]  # with their numbers
Header = tuple[int, str, list[str]]  # its line, the separator and its names


class Layout(NamedTuple):
    start: int  # the number of the last line before the data
    separator: str
    header: list[str]
    found: dict[str, int]  # the position of each meaning
    least: int  # the cells that a row must have


def _split(line: str, separator: str) -> list[str]:
    line = spaced(line) if separator == " " else line.strip("\r\n")
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def spaced(line: str) -> str:
    """A line of a table that is aligned with spaces, without those that would count as an empty cell."""
    return line.replace("\t", " ").strip() + "\n"


def _names(line: str, separator: str) -> list[str]:
    """The names in a header. Between spaces, a unit in brackets stays with its name."""
    if separator != " ":
        return _split(line, separator)
    return [word.strip('"') for word in _WORD.findall(" ".join(line.lstrip("# ").split()))]


def _count_numbers(cells: list[str]) -> int:
    return sum(map(is_number, cells))


def is_comment(row: list[str], begins_with_number: bool = True) -> bool:
    """A note or a row that is commented out, but not a row of data that begins with #N/A or the id #7."""
    if not row[0].startswith("#") or _SPREADSHEET_ERROR.fullmatch(row[0]):
        return False
    return not _count_numbers(row[1:]) or (begins_with_number and not re.match(r"#[A-Za-z#]", row[0]))


def _score(names: list[str], columns: Columns) -> int:
    """How many different coordinates and sizes a header names. That of a saved table outranks any other."""
    meanings = meanings_of(names, columns)
    return _SAVED_SCORE if FORMAT_COLUMN in meanings else len(set(coordinate_columns(meanings)))


def _named_header(lines: Lines, columns: Columns) -> Header:
    """The line that names the most coordinates."""
    score, header = 0, (0, ",", [""])
    for number, line in lines:
        # Two names may be a title such as "width,800,height,600", so only three end the search.
        if score == _SAVED_SCORE or min(score, _count_numbers(_split(line, header[1]))) >= 3:
            break
        for mark in _SEPARATORS:
            names = _names(line, mark)
            if (named := _score(names, columns)) > score:
                score, header = named, (number, mark, names)
    if score < 2:
        raise ValueError(
            "has no header that names the coordinates; name every column, as in "
            "columns=['x', 'y', 'width', 'height'], or rename some, as in columns={'your header': 'xmin'}"
        )
    _refuse_data_above(lines, header, score)
    return header


def _data_rows(lines: Lines) -> Iterator[tuple[int, str, list[str]]]:
    """Each way to cut a line into cells with numbers: the line's number, the separator and the cells."""
    for number, line in lines:
        for mark in ";\t|, ":
            cells = _split(line, mark)
            if _count_numbers(cells) >= 2 and not is_comment(cells):
                yield number, mark, cells


def first_row(text: Iterable[str]) -> tuple[list[str], list[str]]:
    """The names above the first row of data, blank where there are none, and its cells. No name need be known."""
    lines = _first_lines(text)
    for start, mark, cells in _data_rows(lines):
        above = [_names(line, mark) for number, line in lines if number < start]
        return next((names for names in above[::-1] if len(names) == len(cells)), [""] * len(cells)), cells
    return [], []


def _given_header(lines: Lines, columns: Sequence[str | None]) -> Header:
    """The caller's names, for data that begins at the first line with that many cells and with numbers."""
    for number, mark, cells in _data_rows(lines):
        if len(cells) == len(columns):
            header = (number - 1, mark, [str(name) for name in columns])
            _refuse_data_above(lines, header, 2)
            return header
    raise ValueError(f"line {lines[0][0]}: no row has numbers in the {len(columns)} cells that `columns` names")


def _refuse_data_above(lines: Lines, header: Header, numbers: int) -> None:
    start, separator, _ = header
    for number, line in lines:
        cells = _split(line, separator)
        if number <= start and not is_comment(cells) and _count_numbers(cells) >= numbers:
            raise ValueError(f"line {number}: looks like data, but the table begins on line {start + 1}")


def _is_text(cell: str) -> bool:
    return cell.lower() not in BLANKS and not is_number(cell)


def _right_aligned(heading: str, lines: list[str]) -> list[str] | None:
    """The header cut where the cells below it end, if every row is aligned with it as pandas, R and printf do."""
    word_ends, *rows = ([word.end() for word in re.finditer(r"\S+", line)] for line in [heading, *lines])
    # The first cell may be a row's name, which is aligned on the left.
    if not rows or any(row[1:] != rows[0][1:] for row in rows) or rows[0][-1] != word_ends[-1]:
        return None
    if not set(rows[0][1:]) <= set(word_ends) or (rows[0][0] not in word_ends and heading[: rows[0][0]].strip("# ")):
        return None
    names = [heading[start:end].strip('#" \t') for start, end in itertools.pairwise([0, *rows[0]])]
    return names if names[0] or "#" not in heading else None  # A comment mark shifts a header by chance.


def _has_row_names(heading: str, lines: list[str], separator: str, first_is_number: bool) -> bool:
    """Whether rows show that they begin with a name that has no header, as R and pandas write them."""
    firsts = [_split(line, separator)[0] for line in lines]
    indent = len(heading) - len(heading.lstrip())
    if separator == " " and all(re.match(r"\s*\S+\s", line[: indent + 1]) for line in lines):
        return True
    # R quotes the number of a row, and no other number.
    if all(re.match(r'"\d+"', line) and re.search(rf"[{separator}]-?\d", line) for line in lines):
        return first_is_number or firsts == [str(number + 1) for number in range(len(lines))]
    return first_is_number and all(map(_is_text, firsts))


def _least_cells(header: list[str], found: dict[str, int], rows: list[list[str]]) -> int:
    """A row may leave out notes at its end. Were it short of a number, nothing would tell which one."""
    if FORMAT_COLUMN in found:  # Whatever follows it was added by the user.
        return found[FORMAT_COLUMN] + 1
    least = len(header)
    while least - 1 not in found.values() and (
        _NOTE.fullmatch(header[least - 1]) or any(_is_text(row[least - 1]) for row in rows if len(row) == len(header))
    ):
        least -= 1
    return least


def _first_lines(text: Iterable[str]) -> Lines:
    filled = ((number, line) for number, line in enumerate(text, 1) if line.strip())
    lines = list(itertools.islice(filled, _HEADER_SEARCH))
    if not lines:
        raise ValueError("is empty")
    if "\0" in lines[0][1]:
        raise ValueError("is not text: it holds zero bytes")
    for number, line in lines:
        check_limit(len(line), _MAX_HEADER_LENGTH, f"characters in line {number}")
    return lines


def find_layout(text: Iterable[str], columns: Columns, find_columns: ColumnFinder) -> Layout:
    """The layout that the first lines of a text show."""
    lines = _first_lines(text)
    given = None if isinstance(columns, Mapping) else columns
    start, separator, header = _named_header(lines, columns) if given is None else _given_header(lines, given)
    below = {line: _split(line, separator) for number, line in lines if number > start}
    below = {line: row for line, row in below.items() if _count_numbers(row) and not is_comment(row)}
    widths = set(map(len, below.values()))
    if given is None:
        heading = dict(lines)[start]
        first_is_number = bool(coordinate_columns(meanings_of(header[:1], columns)))
        if widths == {len(header) + 1} and _has_row_names(heading, list(below), separator, first_is_number):
            header = ["", *header]
        if separator == " ":
            # Names of several words are told apart by the alignment of the cells below, or by wider gaps.
            apart = re.split(r"\s{2,}|\t", heading.strip("# \r\n"))
            if len(header) not in widths and len(apart) in widths:
                header = apart
            header = _right_aligned(heading, list(below)) or header
    with errors_at(f"line {max(start, 1)}"):
        found = find_columns(header, columns)
    return Layout(start, separator, header, found, _least_cells(header, found, list(below.values())))


def check_row(row: list[str], layout: Layout) -> None:
    """Refuse a row, of another length than the header, whose cells may stand under the wrong names."""
    width, last = len(layout.header), layout.least - 1
    if "".join(row[width:]).strip():
        cause = f"is there a {layout.separator!r} in an unquoted cell, or a column, such as row names, with no header?"
    elif len(row) <= last or (len(row) < width and last not in layout.found.values() and _is_text(row[last].strip())):
        cause = (
            f"is it cut short? If not, quote the names or fill in the cells: the header reads {listed(layout.header)}"
        )
    else:
        return
    raise ValueError(f"has {len(row)} cells, but the header has {width}; {cause}")
