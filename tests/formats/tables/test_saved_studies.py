"""A table of results after a spreadsheet has saved it again."""

import csv
import io
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from collisionlab.experiments import load_results, save_results

STORED = Path(__file__).parents[2] / "stored" / "results_format_1.csv"


@pytest.fixture
def study(tmp_path):
    """A table with a count above 1,000, and the cells of its file."""
    table = load_results(STORED).drop(columns="work").assign(pairs=1282.0)
    save_results(table, tmp_path / "study.csv")
    with (tmp_path / "study.csv").open(newline="", encoding="utf-8") as file:
        return load_results(tmp_path / "study.csv"), list(csv.reader(file))


def saved_again(folder, rows, delimiter=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    (folder / "again.csv").write_bytes(text.getvalue().rstrip().encode(encoding))
    return load_results(folder / "again.csv")


@pytest.mark.parametrize(
    ("delimiter", "encoding", "cells"),
    [
        (",", "utf-8-sig", {"1282.0": "1,282"}),
        (";", "utf-8", {"1282.0": "1.282", "0.5": "0,5"}),
        ("\t", "utf-16", {"1282.0": "1\u202f282,00", "0.5": "5,00E-01"}),
    ],
)
def test_separators_and_number_formats_do_not_matter(tmp_path, study, delimiter, encoding, cells):
    table, rows = study
    rows = [["My study"], [], *([cells.get(cell, cell.removesuffix(".0")) for cell in row] for row in rows)]
    assert_frame_equal(saved_again(tmp_path, rows, delimiter, encoding), table)


def test_a_column_of_notes_is_kept_and_a_restyled_header_is_understood(tmp_path, study):
    table, (header, *rows) = study
    header = [name.replace("_", " ").title() for name in [*header, "notes"]]
    rows = [header, [*rows[0], "prüfen"], *rows[1:]]
    again = saved_again(tmp_path, rows)
    assert_frame_equal(again.drop(columns="notes"), table)
    assert again.notes.dropna().tolist() == ["prüfen"]


@pytest.mark.parametrize("blank", ["NaN", "NA", "#N/A"])
def test_a_missing_time_in_any_spelling(tmp_path, study, blank):
    header, *rows = study[1]
    rows[0][header.index("seconds")] = blank
    assert pd.isna(saved_again(tmp_path, [header, *rows]).seconds[0])


@pytest.mark.parametrize("version", ["18", ""])
def test_a_row_of_totals_is_named(tmp_path, study, version):
    rows = study[1]
    with pytest.raises(ValueError, match=r"line 20.*row of totals"):
        saved_again(tmp_path, [*rows, ["Total", *[""] * (len(rows[0]) - 2), version]])


def test_a_spoilt_number_is_named(tmp_path, study):
    rows = study[1]
    rows[3][rows[0].index("seconds")] = "#DIV/0!"
    with pytest.raises(ValueError, match="line 4, column 'seconds': '#DIV/0!' is not a number"):
        saved_again(tmp_path, rows)


def test_work_is_added_to_a_table_that_lacks_it(tmp_path):
    counts = pd.DataFrame({"box_tests": [5, 7, None], "node_visits": [20, None, None], "swaps": [300, None, None]})
    save_results(counts, tmp_path / "counts.csv")
    assert load_results(tmp_path / "counts.csv").work.fillna(-1).tolist() == [325, 7, -1]


def test_text_that_a_spreadsheet_could_take_for_a_number_stays_text(tmp_path):
    table = pd.DataFrame({"label": ["1,5", "1 000", "TRUE", " a ", "#1", "Total"], "size": range(6)})
    save_results(table, tmp_path / "a.csv")
    assert_frame_equal(load_results(tmp_path / "a.csv"), table)
