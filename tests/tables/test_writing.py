"""Output is faithful, safe in a spreadsheet, and reads back."""

import csv
import io
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from softclust.tables.reading import read_table
from softclust.tables.writing import write_csv


def written(frame, **dialect):
    file = io.BytesIO()
    write_csv(frame, file, **dialect)
    return file.getvalue().decode()


@pytest.mark.parametrize(
    "text",
    [
        'id,long,x,note\n007,1234567890123456789,1.50,"a, ""b"""\n010,5,NA,<b>x</b>\n',
        "id;x\n007;1.234,50\n008;-0,5\n",
        'a\tb\n1, 2\t"two\nlines"\nc\t\n',
    ],
)
def test_text_file_is_carried_through_unchanged(read, text):
    table = read(text)
    assert written(table.frame, sep=table.sep, decimal=table.decimal) == text


def test_added_numbers_follow_the_inputs_dialect(read):
    table = read("x;y\n1,5;a\n2,5;b\n")
    frame = table.frame.assign(cluster=[0, -1], share=[0.25, np.nan])
    expected = "x;y;cluster;share\n1,5;a;0;0,25\n2,5;b;-1;\n"
    assert written(frame, sep=table.sep, decimal=table.decimal) == expected


@pytest.mark.parametrize("text", ["=1+1", "@x", "+cmd", "-cmd", "-1+1", "\t=1", " =A1", "-2+A1"])
def test_formula_stays_text_in_cells_and_header(read, text):
    output = written(pd.DataFrame({text: [text, "b"], "x": [1.5, 2]}))
    assert output == f"'{text},x\n'{text},1.5\nb,2\n"
    assert read(output, sep=",").levels(text).keys == [text.strip().lower(), "b"]


@pytest.mark.parametrize("cell", ["-5", "+5", "-1.234,5", "-1e-3", "-$5", "-5 %", "-1\xa0234", "-"])
def test_numbers_and_missing_marks_get_no_apostrophe(cell):
    assert written(pd.DataFrame({"x": [cell, "a"]}), sep=";") == f"x\n{cell}\na\n"


@pytest.mark.parametrize(
    ("cells", "text"),
    [
        (pd.array([2**63 - 1, None], dtype="Int64"), str(2**63 - 1)),
        (np.array([0.1, np.nan], dtype="float32"), "0.1"),
        (np.array([0.5, np.nan], dtype="float16"), "0.5"),
        (pd.arrays.SparseArray([1.5, np.nan]), "1.5"),
        (pd.array([True, None]), "True"),
        (pd.Categorical(["=a", None]), "'=a"),
        (pd.to_datetime(["2024-01-31", None]), "2024-01-31"),
        (pd.to_timedelta(["1h", None]), "0 days 01:00:00"),
        ([Decimal("1.10"), None], "1.10"),
        ([[1, 2], None], "[1, 2]"),
        ([b"\xff", None], "b'\\xff'"),
    ],
)
def test_every_type_is_written(cells, text):
    frame = pd.DataFrame({"x": cells, "n": [1, 2]}).set_axis(["p", "q"])
    assert list(csv.reader(io.StringIO(written(frame)))) == [["x", "n"], [text, "1"], ["", "2"]]


def test_many_rows_keep_their_order():
    numbers = np.arange(1_200_000)
    lines = written(pd.DataFrame({"n": numbers, "m": -numbers})).splitlines()
    assert lines[1::100_000] == [f"{n},{-n}" for n in numbers[::100_000]]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    rows=st.lists(
        st.tuples(st.floats(allow_infinity=False), st.text("ab =+-@'\",;\t\né", max_size=6)),
        min_size=1,
        max_size=8,
    ),
    dialect=st.sampled_from([",.", ";,", "\t.", ";.", ",,", "|."]),
)
def test_output_reads_back_with_the_same_numbers_and_levels(read, rows, dialect):
    frame = pd.DataFrame(rows, columns=["x", "word"]).assign(cluster=0, membership_0=0.25)
    before = read_table(frame)
    after = read(written(frame, sep=dialect[0], decimal=dialect[1]))
    assert after.names == before.names
    assert_array_equal(after.numbers("x"), before.numbers("x"))
    assert after.levels("word").keys == before.levels("word").keys
    assert_array_equal(after.levels("word").codes, before.levels("word").codes)
