"""A table as people save it reads as the clean one does, or the error names the cause."""

import numpy as np
import pytest

CLEAN = "time,temp,load\n0,20.5,1200\n1,-3.25,1350.5\n2,0.125,98\n"
VALUES = [[0, 20.5, 1200], [1, -3.25, 1350.5], [2, 0.125, 98]]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
HEADER, BODY = CLEAN.split("\n", 1)
NAN = np.nan


def read(gantry, text, code=0, **keys):
    (gantry.folder / "t.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    result = gantry.run("pass", {"t": {"file": "t.csv", **keys}}, ["t"], code=code)
    return result.stderr if code else result["t"]


def assert_reads(found, expected):
    np.testing.assert_array_equal(found, np.array(expected, np.float64), strict=True)


FORMS = {
    "clean": CLEAN,
    "no final newline": CLEAN.rstrip(),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "latin-1 title": ("Température\n" + CLEAN).encode("latin-1"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "decimal commas and thousands": EUROPEAN.replace("1200", "1.200").replace("1350", "1.350"),
    "spaced thousands": EUROPEAN.replace("1200", "1 200").replace("1350", "1\u202f350"),
    "quoted thousands": CLEAN.replace("1200", '"1,200"').replace("1350.5", '"1,350.5"'),
    "quoted decimal commas": '"' + EUROPEAN.strip().replace(";", '","').replace("\n", '"\n"') + '"',
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "spaces": CLEAN.replace(",", "   ").replace("\n", "\n  "),
    "spaces and decimal commas": EUROPEAN.replace(";", " "),
    "pipes": CLEAN.replace(",", " | "),
    "spaces after commas": CLEAN.replace(",", ", "),
    "title": "Boiler log, week 12\nExported 2024-03-01\n\n" + CLEAN,
    "padded title": "Boiler log,,\n,,\n" + CLEAN,
    "settings above": "Rate,100\nGain,2\n" + CLEAN,
    "excel hint": "sep=;\n" + EUROPEAN,
    "units": f"{HEADER}\ns,°C,m3/h\n{BODY}",
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "comments": f"# a note\n# {HEADER}\n{BODY}# the end, 1, 2\n",
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "trailing delimiters on rows": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "margin": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "signs and exponents": CLEAN.replace("20.5", "+2.05E1").replace("-3", "\u22123"),
    "other case": CLEAN.upper(),
}


@pytest.mark.parametrize("form", FORMS)
def test_reads_as_the_clean_table(gantry, form):
    assert_reads(read(gantry, FORMS[form]), VALUES)
    assert_reads(read(gantry, FORMS[form], columns=["load", "time"]), np.array(VALUES)[:, [2, 0]])


@pytest.mark.parametrize(
    ("text", "keys", "expected"),
    [
        (BODY, {}, VALUES),
        ("Run 5\n" + BODY, {}, VALUES),
        ("1,2,3\n", {}, [[1, 2, 3]]),
        ("1\n2.5\n", {}, [1, 2.5]),
        ('v\n1\n""\n3\n', {}, [1, NAN, 3]),
        ('Report\n""\nv\n1\n3\n', {}, [1, 3]),
        ("a,b\n,2\n3,\nNA,inf\n", {}, [[NAN, 2], [3, NAN], [NAN, np.inf]]),
        ("a\tb\tc\n1\t\t3\n\t5\t\n", {}, [[1, NAN, 3], [NAN, 5, NAN]]),
        ("a,b\n1,\n2,\n", {}, [[1, NAN], [2, NAN]]),
        ("a,b\n#N/A,1\nTRUE,false\n", {}, [[NAN, 1], [1, 0]]),
        ("a,b\n1e999,1D-2\n", {}, [[np.inf, 0.01]]),
        (CLEAN, {"columns": "temp"}, [20.5, -3.25, 0.125]),
        (BODY, {"columns": [-1, 0]}, [[1200, 0], [1350.5, 1], [98, 2]]),
        ('city,n\n"Oslo, ""N""\nO",1\n5" pipe,2\n', {"columns": "n"}, [1, 2]),
        ("city,n\nOslo,\nBern,2\n", {"columns": "n"}, [NAN, 2]),
        ("name,2020,2021\nann,1,2\nbob,3,4\n", {"columns": "2021"}, [2, 4]),
        ("10,20\n1,2\n", {"header": 1}, [[1, 2]]),
        ("x\n1,5\n2,5\n", {"delimiter": ";"}, [1.5, 2.5]),
        ("1.200;2.500\n", {"decimal": ","}, [[1200, 2500]]),
        ("1.200;2.500\n", {"decimal": "."}, [[1.2, 2.5]]),
        ("1,200;2,500\n", {}, [[1.2, 2.5]]),
    ],
)
def test_values(gantry, text, keys, expected):
    assert_reads(read(gantry, text, **keys), expected)


@pytest.mark.parametrize(
    ("text", "keys", "cause"),
    [
        ("", {}, "empty"),
        (HEADER, {}, "no number"),
        (b"PK\3\4\0\0", {}, "not a text file"),
        (CLEAN[:-4], {}, "t.csv:4: has 2 cells"),
        ("1,2\n3\n4\n", {}, "t.csv:1: has 2 cells"),
        (CLEAN + "3,4,5,6\n", {}, "t.csv:5: has 4 cells"),
        (CLEAN.replace("20.5", "2o.5"), {}, 't.csv:2: "2o.5" in column "temp"'),
        (BODY.replace("20.5", "2o.5"), {}, 't.csv:1: "2o.5"'),
        ("v\nabout 1\n2\n3\n", {}, 't.csv:2: "about 1"'),
        ("v\n#DIV/0!\n2\n3\n", {}, 't.csv:2: "#DIV/0!"'),
        ("city,n\nOslo,1\n", {}, '"columns"'),
        ("city,n\nOslo,1\nBern,2\nTotal,3\n", {"columns": "n"}, "t.csv:4: holds the totals"),
        ("x,y\n1,5,2,25\n3,5,4,75\n", {}, "decimal commas"),
        ("x\n1,5\n2,5\n", {}, "decimal commas"),
        ("a;b\n1.200;950\n", {}, '"decimal"'),
        ('a,b\n"1,200",950\n', {}, '"decimal"'),
        ("a;b\n1,5;2\n2.5;3\n", {}, "t.csv:3"),
        (CLEAN, {"columns": "tmp"}, 'did you mean "temp"'),
        (CLEAN, {"columns": 3}, "no column 3"),
        (BODY, {"columns": "temp"}, "no header"),
        ("a,a\n1,2\n", {"columns": "a"}, "2 columns"),
        ("a b\n1 2.5 3.5\n2 4.5 5.5\n", {"columns": "a"}, "header has 2 cells"),
        (CLEAN, {"dtype": "int32"}, "20.5"),
    ],
)
def test_refusals_name_the_cause(gantry, text, keys, cause):
    assert cause in read(gantry, text, code=2, **keys)


@pytest.mark.parametrize(("ending", "delimiter"), [("csv", ","), ("tsv", "\t"), ("txt", " ")])
@pytest.mark.parametrize("dtype", ["float64", "float32", "int64", "uint8", "bool"])
def test_written_tables_read_back_exactly(gantry, ending, delimiter, dtype):
    x = np.random.default_rng(0).uniform(0, 200, (50, 3)).astype(dtype)
    if x.dtype.kind == "f":
        x[0] = np.nan, -np.inf, 1e-40
    gantry.run("pass", {"x": x}, {"x": f"y.{ending}"})
    found = np.loadtxt(gantry.folder / f"y.{ending}", dtype, delimiter=delimiter)
    np.testing.assert_array_equal(found, x)


def test_a_written_header_stays_text(gantry):
    output = {"file": "y.csv", "columns": ["a,b", '=cmd("x")']}
    gantry.run("y = np.ones((1, 2))", outputs={"y": output})
    assert (gantry.folder / "y.csv").read_text() == '"a,b","\'=cmd(""x"")"\n1,1\n'


@pytest.mark.parametrize(
    ("value", "cause"), [("np.ones((2, 2, 2))", "(2, 2, 2)"), ("np.ones(2) * 1j", "complex")]
)
def test_an_array_that_is_no_table_is_refused(gantry, value, cause):
    assert cause in gantry.run(f"y = {value}", outputs={"y": "y.csv"}, code=2).stderr
