"""The ways in which people save one and the same table."""

import bz2
import csv
import datetime
import gzip
import io
import lzma
import sys

import numpy as np
import openpyxl
import pandas as pd
import polars
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evorules import InputError, read_table
from evorules.data.encoding import Encoding
from evorules.data.reading import delimited, text
from evorules.limits import LIMITS

CLEAN = """\
city,price,visits,day,member,outcome
São Paulo,1234.5,3,2024-01-31,true,yes
Zürich,-20.25,,2024-02-01,false,no
None,0.5,12,2024-02-02,true,no
NA,15000,7,2024-03-04,false,yes
"""
X_CLEAN = pd.DataFrame(
    {
        "city": pd.Categorical(["São Paulo", "Zürich", "None", "NA"]),
        "price": [1234.5, -20.25, 0.5, 15000],
        "visits": [3, np.nan, 12, 7],
        "day": np.array(["2024-01-31", "2024-02-01", "2024-02-02", "2024-03-04"], "datetime64[us]"),
        "member": [True, False, True, False],
    }
)
Y_CLEAN = ["yes", "no", "no", "yes"]
HEADER, *ROWS = CLEAN.splitlines()
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def lines(*rows):
    return "\n".join(rows) + "\n"


def dated(pattern):
    content = CLEAN
    for day in X_CLEAN["day"]:
        content = content.replace(f"{day:%Y-%m-%d}", day.strftime(pattern))
    return content


FORMS = {
    "clean": CLEAN,
    "semicolons and decimal commas": SEMICOLONS,
    "thousands points": SEMICOLONS.replace("1234", "1.234").replace("15000", "15.000"),
    "thousands spaces": SEMICOLONS.replace("1234", "1\xa0234").replace("15000", "15 000"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"').replace("15000", '"15,000"'),
    "currency": CLEAN.replace("1234.5", "£1234.5").replace("-20.25", "(£20.25)"),
    "minus sign": CLEAN.replace("-20.25", "\N{MINUS SIGN}20.25"),
    "units": CLEAN.replace(",3,", ",3 km,").replace(",12,", ",12 km,").replace(",7,", ",7 km,"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "Excel's hint": "sep=;\n" + SEMICOLONS,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16, big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "UTF-16 without a mark": CLEAN.replace("\n", "\r\n").encode("utf-16-le"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "separate accents": CLEAN.replace("ü", "u\N{COMBINING DIAERESIS}"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "title": "Sales, by city\n\n" + CLEAN,
    "padded title": "Sales,,,,,\nYear:,2024,,,,\n,,,,,\n" + CLEAN,
    "title that splits": "Sales in Brazil, Peru, Chile, Spain and Italy, 2024\n" + CLEAN,
    "title as wide as the table": "Sales in Brazil, Peru, Chile, Spain, Italy, Cuba\n\n" + CLEAN,
    "comments": "# Exported today\n# by someone, somewhere\n" + CLEAN,
    "group names": "Where,Figures,,,Other,\n" + CLEAN,
    "row of units": lines(HEADER, ",GBP,-,,,", *ROWS),
    "empty rows": lines(HEADER, "", *ROWS[:2], ",,,,,", "  ", *ROWS[2:], ",,,,,", ",,,,,", ""),
    "trailing columns": CLEAN.replace("\n", ",,\n"),
    "trailing comma on rows": lines(HEADER, *(row + "," for row in ROWS)),
    "spaces": CLEAN.replace(",", " , ").replace("Zürich", "Zürich  "),
    "quotes": lines(*('"' + row.replace(",", '", "') + '"' for row in [HEADER, *ROWS])),
    "question mark": CLEAN.replace(",,", ",?,"),
    "NA": CLEAN.replace(",,", ",NA,"),
    "capital booleans": CLEAN.replace("true", "TRUE", 1),
    "joined files": lines(HEADER, *ROWS[:2], HEADER, *ROWS[2:]),
    "totals": CLEAN + "Total,16214.75,22,,,\n",
    "day first": dated("%d/%m/%Y"),
    "month first": dated("%m/%d/%y"),
    "dots": dated("%d.%m.%Y"),
    "month names": dated("%d %b %Y"),
    "time zones": dated("%Y-%m-%dT05:30:00+05:30"),
    "AM and PM": dated("%m/%d/%Y 12:00 AM"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
}


def assert_clean(X, y):
    pd.testing.assert_frame_equal(X, X_CLEAN)
    assert (y.name, y.tolist()) == ("outcome", Y_CLEAN)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_table(read, form):
    assert_clean(*read(FORMS[form], "OUTCOME"))


@pytest.mark.parametrize("form", ["clean", "UTF-16", "Windows-1252", "Windows line ends", "title"])
@pytest.mark.parametrize("size", [2, 38, 64])
def test_the_size_of_a_block_does_not_matter(read, monkeypatch, form, size):
    monkeypatch.setattr(text, "BLOCK_BYTES", size)
    assert_clean(*read(FORMS[form]))


def test_sources_other_than_files(monkeypatch):
    frame = X_CLEAN.assign(outcome=Y_CLEAN)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FORMS["gzip"])))
    binary = io.BytesIO(CLEAN.encode())
    for source in "-", io.StringIO(CLEAN), binary, frame, polars.from_pandas(frame):
        assert_clean(*read_table(source))
    assert not binary.closed


@pytest.mark.parametrize(
    "cells",
    [
        pd.cut([1, 5, 9], 3),
        pd.period_range("2024-01", periods=3, freq="M"),
        pd.date_range("2024-01-01", periods=3),
        [(0, 1), (0, 2), (1, 1)],
        [1, 2, "more"],
    ],
)
def test_any_categories_of_a_frame_are_those_that_a_model_finds_in_it(cells):
    column = pd.Series(cells, dtype="category").reindex(range(4))
    frame = pd.DataFrame({"c": column, "y": Y_CLEAN})
    X, _ = read_table(frame)
    assert X["c"].dropna().tolist() == list(map(str, cells))
    encoding = Encoding.fit(X)
    assert encoding.encode(frame[["c"]]).tolist() == encoding.encode(X).tolist()


def test_a_typed_infinity_is_missing(caplog):
    X, _ = read_table(pd.DataFrame({"ratio": [0.5, np.inf, 2, -np.inf], "y": Y_CLEAN}))
    assert X["ratio"].isna().tolist() == [False, True, False, True]
    assert "'inf' on line 2" in caplog.text


def test_typed_numbers_can_be_edited():
    X, _ = read_table(pd.DataFrame({"a": [0.5, 1, 2, 3], "b": [4, 2, 2, 3], "y": Y_CLEAN}))
    X.iloc[0] = 7
    assert X.iloc[0].tolist() == [7, 7]


def test_typed_times_of_day_are_hours():
    times = [datetime.time(18, 30), None, datetime.time(7, 15, 0, 250), datetime.time()]
    X, _ = read_table(pd.DataFrame({"t": times, "y": Y_CLEAN}))
    assert X["t"].dropna().tolist() == [18.5, 7.25, 0]


def test_an_array_is_refused_clearly():
    with pytest.raises(InputError, match="not ndarray"):
        read_table(np.zeros((3, 3)))


def test_parquet_leaves_out_the_index_and_lists(tmp_path, caplog):
    frame = X_CLEAN.assign(outcome=Y_CLEAN, tags=[[1], [], [2, 3], None]).set_axis([7, 3, 9, 1])
    frame.to_parquet(tmp_path / "table")
    assert_clean(*read_table(tmp_path / "table"))
    assert "Left out 'tags'" in caplog.text


def test_a_workbook_with_notes_and_a_table_away_from_the_corner(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Read me": ["Made up"]}).to_excel(book, sheet_name="Notes", index=False)
        frame = X_CLEAN.assign(outcome=Y_CLEAN)
        frame.to_excel(book, sheet_name="Sales", index=False, startrow=2, startcol=1)
        book.sheets["Sales"]["B1"] = "Sales by city"
        pd.DataFrame({"x": [1.234, 5.678], "y": [0, 1]}).to_excel(
            book, sheet_name="More", index=False
        )
    assert_clean(*read_table(path))
    for sheet in "more", 3:
        assert read_table(path, sheet=sheet)[0]["x"].tolist() == [1.234, 5.678]
    with pytest.raises(InputError, match="'Notes', 'Sales', 'More'"):
        read_table(path, sheet="Costs")


@pytest.mark.parametrize(
    ("formats", "expected"),
    [
        (["0%", "0.00%", "0%"], [57, 1.234, 100]),
        (["0%", "General", "[Red]0.0%"], [57, 1.234, 100]),
        (["General"] * 3, [0.57, 0.01234, 1]),
        (['0"%"', r"0\%", '0" %"'], [0.57, 0.01234, 1]),
    ],
)
@pytest.mark.parametrize("decimal", [None, ".", ","])
def test_a_workbook_gives_percentages_as_its_csv_would(tmp_path, formats, expected, decimal):
    book = openpyxl.Workbook()
    book.active.append(["share", "y"])
    for share, number_format, label in zip([0.57, 0.01234, 1], formats, "aba", strict=True):
        book.active.append([share, label])
        book.active.cell(book.active.max_row, 1).number_format = number_format
    book.save(tmp_path / "book.xlsx")
    assert read_table(tmp_path / "book.xlsx", decimal=decimal)[0]["share"].tolist() == expected


def test_a_workbook_names_the_row_of_a_typo(tmp_path, caplog):
    book = openpyxl.Workbook()
    for row in [["x", "y"], [1, "a"], [], [2, "b"], ["#DIV/0!", "a"], [4, "b"]]:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    read_table(tmp_path / "book.xlsx")
    assert "'#DIV/0!' on line 5" in caplog.text


@pytest.mark.parametrize("word", ["São Paulo", "£5", "€", "naïve – “so”", "Ærø", "ÿ", "µ"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
def test_short_text_is_decoded_rightly(read, word, encoding):
    X, _ = read(f"a,b\n{word},£5\n".encode(encoding), nominal="a")
    assert X["a"].tolist() == [word]


@given(st.text(st.characters(min_codepoint=0xA1, categories=["L", "S", "P"]), min_size=1))
def test_valid_utf8_is_never_taken_for_anything_else(word):
    assert text._encoding_of(f"a,b\n{word},1\n".encode()) == "utf_8"


def test_other_encodings_are_named(read, caplog):
    content = "город,y\nМосква,1\nКиев,0\n".encode("cp1251")
    read(content)
    assert "--encoding" in caplog.text
    assert read(content, encoding="cp1251")[0]["город"].tolist() == ["Москва", "Киев"]
    with pytest.raises(InputError, match="Line 1 is not utf-8"):
        read(content, encoding="utf-8")


@pytest.mark.parametrize(
    ("content", "names", "n_rows"),
    [
        ("1.5,2,a\n2.5,3,b\n3.5,9,a\n", ["column1", "column2"], 3),
        ("low,big,a\nlow,small,b\nhigh,big,a\nhigh,small,b\n", ["column1", "column2"], 4),
        ("cost,size,y\nlow,small,b\nhigh,big,a\nhigh,small,b\n", ["cost", "size"], 3),
        ("0,1,2,class\n5,7,3,a\n2,2,8,b\n4,1,1,a\n", ["0", "1", "2"], 3),
        ("0,1,2\n.5,.7,1\n.2,.2,0\n", ["0", "1"], 2),
        ("2021,2022,2023,y\n5,7,3,1\n2,2,8,0\n", ["2021", "2022", "2023"], 2),
        (",x,y\nr,1,a\nr,2,b\n", ["column1", "x"], 2),
        ('1.5   2\t"a b"\n2.5  30\t"c d"\n3.5  30\t"c d"\n', ["column1", "column2"], 3),
        ("x  z  y\n1,5  2,5  a\n2,5  3,5  b\n", ["x", "z"], 2),
        ("#of rooms,z,y\n1,2,a\n2,3,b\n", ["#of rooms", "z"], 2),
        ('"x" "y"\n"1" 7 "a"\n"2" 5 "b"\n"3" 7 "a"\n', ["column1", "x"], 3),
        (
            "400,402.1,404,406.2,408,y\n5,7,3,1,1,1\n2,2,8,0,3,0\n",
            ["400", "402.1", "404", "406.2", "408"],
            2,
        ),
        ("Who,,What\nc,d,y\nu,v,a\nu,w,b\nt,v,a\nt,w,b\n", ["c", "d"], 4),
        ("Survey of a, b\nc,d,y\nu,v,a\nu,w,b\nt,v,a\nt,w,b\n", ["c", "d"], 4),
        ("x,y\n\n1O,a\n2,b\n3,a\n4,b\n", ["x"], 4),
        ("x,x,X,y\n1,2,3,a\n", ["x", "x_2", "X"], 1),
    ],
)
def test_the_header_is_told_from_the_data(read, content, names, n_rows):
    X, _ = read(content)
    assert (list(X), len(X)) == (names, n_rows)


def test_a_row_that_equals_a_header_of_numbers_is_data(read):
    assert read("0,1,2\n1,1,0\n0,1,2\n2,0,1\n", header=True)[1].tolist() == [0, 2, 1]


def test_options_overrule_the_layout(read):
    assert list(read("90,5,y\n2,3,1\n4,4,0\n", "y")[0]) == ["90", "5"]
    assert list(read("1,5,0\n2,3,1\n4,4,0\n", header=True)[0]) == ["1", "5"]
    assert len(read("a,b\nc,d\ne,f\n", header=False)[0]) == 3
    assert list(read("a,b:c\n1,2:x\n", delimiter=":")[0]) == ["a,b"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "empty"),
        ("a,b\n", {}, "no rows"),
        ("a\n1\n2\n", {}, "no column to learn from"),
        ("a,b\n1,x\n2,y,z\n3,x\n4,y\n", {}, "Line 3 has 3 cells, but the table has 2"),
        ("a,b,c\n1,2,x\n\n3,4,y\n5,y\n", {}, "Line 5 has 2 cells"),
        ('a,b\n1,x\n2,"y\n3,x\n', {}, "Line 3 opens a quote"),
        ('a,b\n1,x\n2,"y\n', {}, "Line 3 opens a quote"),
        ("a;b\n7;x\n1,234;y\n", {}, "Column 'a': '1,234' on line 3.*--decimal"),
        ("a;b\n1.234;y\n", {}, "'1.234' on line 2.*--decimal"),
        ("a,b\n01/02/2024,x\n", {}, "Column 'a': '01/02/2024' on line 2.*--date-order"),
        ("age,b\n1,x\n", {"target": "agee"}, "--target: .*Did you mean 'age'"),
        ("a,b\n1,x\n", {"ignore": ["c"]}, "--ignore: no column is called 'c'"),
        ("a,b\n1,x\n", {"ignore": "b", "target": "b"}, "both the target and ignored"),
        ("a,b\n1,x\n", {"nominal": "a", "numeric": "a"}, "--nominal and --numeric"),
        ("a,b\n1,x\n", {"encoding": "zlib"}, "not a known text encoding"),
        ("a,b\n1,x\n", {"sheet": "x"}, "--sheet"),
        ("a,b\n1,x\n", {"delimiter": "::"}, "one character"),
        ("a,b\n1,\n2,\n", {"target": "b"}, "has no values"),
        (FORMS["gzip"][:-20], {}, "damaged or cut short"),
        (b"PAR1\x15 and no more", {}, "damaged or cut short"),
        (b"PK\x03\x04 and no more", {}, "not a readable .xlsx"),
        (b"\xd0\xcf\x11\xe0", {}, "old .xls"),
        ('[{"a": 1}]', {}, "JSON"),
        (bytes(range(256)), {}, "--encoding"),
    ],
)
def test_a_refusal_names_the_cause(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


def test_absent_files_and_folders(tmp_path):
    for path in tmp_path, tmp_path / "absent.csv":
        with pytest.raises(InputError, match="Cannot read"):
            read_table(path)


@pytest.mark.parametrize("what", ["rows", "columns"])
def test_limits(read, monkeypatch, what):
    monkeypatch.setitem(LIMITS, what, 3)
    with pytest.raises(InputError, match=f"{what} is more than the limit of 3"):
        read(CLEAN)


CELL = st.text('ab,;"\n \t', max_size=4).map(lambda middle: f"x{middle}x")


@given(st.lists(st.tuples(CELL, CELL), min_size=1, max_size=8), st.sampled_from(",;\t"))
def test_both_parsers_return_what_was_written(rows, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([("a", "b"), *rows])
    for fast in delimited._regular_chunk, lambda *_: None:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(delimited, "_regular_chunk", fast)
            X, y = read_table(io.StringIO(file.getvalue()), delimiter=delimiter, header=True)
        assert list(zip(X["a"], y, strict=True)) == rows
