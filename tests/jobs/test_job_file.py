"""The job's keys, its errors, and the schema that must agree with them."""

import json

import jsonschema
import numpy as np
import pytest
from conftest import ROOT

PROGRAM = {"program": ["y = 1"]}

# Those that the schema refuses too.
MALFORMED = [
    ({"ouputs": {}}, 'did you mean "outputs"'),
    ({"version": 2, "from_the_future": 1}, "not version 2"),
    ({"program": "y = 1"}, "list of lines"),
    ({"program": ["y = 1", 2]}, "program[1]: expected a string"),
    ({"devices": []}, "list a device"),
    ({"devices": [{"plugn": "cpu"}]}, 'did you mean "plugin"'),
    ({"math": "sloppy"}, '"exact" or "fast"'),
    ({"timeout": 0}, "above 0"),
    ({"timeout": "5"}, 'expected a number, but found "5"'),
    ({"params": {"n": "5"}}, "params.n: a param is a number"),
    ({"params": {"n": [1, None]}}, "params.n[1]"),
    ({"params": {"time step": 1}}, "letters, digits"),
    ({"inputs": {"x": 3}}, '"params"'),
    ({"inputs": {"x": "x.xlsx"}}, "unknown format"),
    ({"inputs": {"x": {"file": "x.npy", "dtpe": "int8"}}}, 'did you mean "dtype"'),
    ({"inputs": {"x": {"file": "x.bin", "dtype": "float33"}}}, 'did you mean "float32"'),
    ({"inputs": {"x": {"file": "x.npy", "shape": [-2]}}}, "negative"),
    ({"inputs": {"x": {"file": "x.csv", "decimal": ";"}}}, '"." or ","'),
    ({"outputs": {"y": "y.jpg"}}, "unknown format"),
    ({"outputs": {"y": {"colormap": "gray"}}}, '"file" is missing'),
    ({"outputs": {"y": {"file": "y.png", "colormap": "virdis"}}}, 'did you mean "viridis"'),
    ({"outputs": {"y": {"file": "y.png", "range": [1]}}}, "two different numbers"),
    ({"frames": {"y": "y.png"}}, "{frame}"),
    ({"sweep": {"a": []}}, "sweep.a"),
]

# Those that only the parser can see.
INCONSISTENT = [
    ({"program": "missing.py"}, "missing.py: no such file"),
    ({"inputs": {"x": "missing.npy"}}, "missing.npy: no such file"),
    ({"inputs": {"x": {"file": "x.npy", "columns": "a"}}}, "only to tables"),
    ({"inputs": {"x": "x.npy"}, "params": {"x": 1}}, "a param too"),
    ({"params": {"n": 2**64}}, "outside -2^63"),
    ({"outputs": {"y": {"file": "y.npy", "range": [0, 1]}}}, "only to .png"),
    ({"outputs": {"y": "{alpha}.npy"}}, "unknown field {alpha}"),
    ({"outputs": {"y": "{.npy"}}, "braces"),
    ({"outputs": {"z": "z.npy"}}, "z"),
    ({"sweep": {"x": "none/*.npy"}}, "no file matches"),
    ({"sweep": {name: list(range(101)) for name in "abc"}}, "more than 1000000"),
]


@pytest.fixture
def schema(gantry):
    return jsonschema.Draft7Validator(gantry("schema").json)


def run_text(gantry, text, code=2):
    (gantry.folder / "job.json").write_bytes(text if isinstance(text, bytes) else text.encode())
    return gantry("run", "job.json", "--device", "cpu", code=code)


@pytest.mark.parametrize(("keys", "cause"), MALFORMED + INCONSISTENT, ids=lambda v: str(v)[:40])
def test_a_bad_job_is_refused_with_its_cause(gantry, keys, cause):
    result = run_text(gantry, json.dumps(PROGRAM | keys))
    assert cause in result.stderr
    assert result.stdout == ""


def test_the_schema_refuses_what_the_parser_does(schema):
    assert [keys for keys, _ in MALFORMED if schema.is_valid(PROGRAM | keys)] == []


def test_the_schema_accepts_the_examples(schema):
    schema.check_schema(schema.schema)
    jobs = sorted(ROOT.glob("examples/*/job.json"))
    assert jobs
    for job in jobs:
        lines = [line for line in job.read_text().splitlines() if not line.strip().startswith("//")]
        schema.validate(json.loads("\n".join(lines)))


@pytest.mark.parametrize(
    ("definition", "keys"),
    [
        (None, {"zzzzzz": 1}),
        ("selector", {"devices": [{"zzzzzz": 1}]}),
        ("input", {"inputs": {"x": {"zzzzzz": 1}}}),
        ("file", {"outputs": {"y": {"zzzzzz": 1}}}),
        ("kernel", {"kernels": {"k": {"zzzzzz": 1}}}),
    ],
)
def test_the_schema_and_the_parser_know_the_same_keys(gantry, schema, definition, keys):
    known = run_text(gantry, json.dumps(PROGRAM | keys)).stderr.split("the choices are ")[1]
    part = schema.schema["definitions"][definition] if definition else schema.schema
    assert set(known.strip().split(", ")) == set(part["properties"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n  "program": [],\n  "tmeout": 1\n}', "job.json:3:3: tmeout: unknown key"),
        ('{"params": {"a": 1,\n /* , */ "a": 2}}', 'job.json:2:10: the key "a" is repeated'),
        ('{"params": {"a": [1,2,\n  "x"]}}', "job.json:2:3: params.a[2]"),
        ('{"program": [],\n}', "job.json:2:1: JSON allows no comma"),
        ('{"program": "C:\\jobs\\a.py"}', "backslash"),
        ("{'program': []}", "double quotes"),
        ('{"program": ["a\\u0000"]}', "zero character"),
        ('// \0{"program": []}', "job.json:1:4: a zero byte"),
        ('{"program": [', "job.json:1:14"),
        ("", "job.json:1:1"),
        ("[]", "expected an object"),
        ("{}", '"program" is missing'),
        ("[" * 100_000, "nested more than 32"),
        (" " * (17 << 20), "the limit"),
        ('{"program": ["y = 1", "z = (y"]}', "job.json: program:2:"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_errors_name_their_place(gantry, text, cause):
    assert cause in run_text(gantry, text).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_comments_and_marks_are_accepted(gantry, encoding):
    text = '// Größe\r\n{"$schema": "x", /* two */ "program": ["y = 2"], "outputs": {"y": "-"}}'
    assert run_text(gantry, text.encode(encoding), code=0).stdout == "y = 2\n"


def test_a_flag_cannot_make_a_setting_count_for_nothing(gantry):
    np.save(gantry.folder / "x.npy", [[1, 2]])
    inputs = {"x": {"file": "x.csv", "columns": 0}}
    assert '"columns"' in gantry.run("pass", inputs, flags=["--input", "x=x.npy"], code=2).stderr


def test_params_are_python_values(gantry):
    params = {"a": 1, "b": 1.0, "c": True, "d": [[1, 2.5], []], "e": 2**64 - 1}
    result = gantry.run("print(a, b, c, d, e)", params=params)
    assert result.stdout == " ".join(map(str, params.values())) + "\n"


def test_paths_are_relative_to_the_job_and_flags_to_the_current_folder(gantry):
    folder = gantry.folder / "jöb files"
    (folder / "data").mkdir(parents=True)
    np.save(folder / "data" / "x.npy", [1, 2])
    np.save(gantry.folder / "other.npy", [10, 20])
    (folder / "p.py").write_text("y = x * k\n", encoding="utf-8-sig")
    job = {"params": {"k": 2}, "inputs": {"x": "data\\x.npy"}, "program": "p.py"}
    (folder / "job.json").write_text(json.dumps(job | {"outputs": {"y": "y_{k}.npy"}}))

    gantry("run", "jöb files/job.json", "--device", "cpu")
    assert np.load(folder / "y_2.npy").tolist() == [2, 4]
    flags = ["--set", "k=-0.5", "--input", "x=other.npy", "--out", "new/results"]
    gantry("run", *flags, "jöb files/job.json", "--device", "cpu")
    assert np.load(gantry.folder / "new/results/y_-0.5.npy").tolist() == [-5, -10]


def test_a_folder_is_answered_with_the_job_in_it(gantry):
    gantry.job("pass")
    assert "is a folder; try ./job.json" in gantry("run", ".", code=2).stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--set", "step=3"], 'did you mean "steps"'),
        (["--set", "steps=many"], "write a number"),
        (["--set", "steps"], "NAME=VALUE"),
        (["--input", "nothing=x.npy"], '"nothing"'),
        (["--timeout", "-1"], "--timeout"),
        (["--device", "cuda:"], "--device"),
        (["--resume"], '"sweep"'),
        (["--frobnicate"], "--frobnicate"),
    ],
)
def test_a_bad_flag_is_refused(gantry, flags, cause):
    assert cause in gantry.run("y = steps", params={"steps": 1}, flags=flags, code=2).stderr
