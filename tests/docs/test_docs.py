"""What the docs show is taken from their Markdown and run, so that it cannot drift.

Each page is followed in a folder of its own, with an installed `gantry` on PATH. A block whose
introduction ends in "`NAME`:" is saved as that file.
"""

import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass

import numpy as np
import pytest
from conftest import BUILD, ROOT

PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"(?:`([\w.]+)`:\n\n)?^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
CHECKOUT_PATH = re.compile(r"(?<![\w/.-])(?:bench|examples|host|plugins|scripts|tests)/[\w./-]+")
# These build, test or time the checkout, which takes minutes. Only their paths and flags are tried.
LENGTHY = re.compile(r"\b(scripts|bench|tests)\b[/ ]|\bbuild-\w+|^cpack|^sudo ")


@dataclass
class Block:
    file: str
    language: str
    text: str


def blocks_of(page, language=None):
    blocks = [Block(*parts) for parts in FENCE.findall(page.read_text())]
    return [block for block in blocks if language in (None, block.language)]


def commands_of(page):
    text = "".join(block.text for block in blocks_of(page, "sh"))
    return text.replace("\\\n", "").splitlines()


def quick_commands_of(page):
    return [command for command in commands_of(page) if not LENGTHY.search(command)]


def spans_of(page):
    """The code that stands within its prose."""
    return re.findall(r"`([^`]+)`", FENCE.sub("", page.read_text()))


def each_page(having=lambda page: True):
    pages = [page for page in PAGES if having(page)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def save_files(page, folder):
    for block in blocks_of(page):
        if block.file:
            (folder / block.file).write_text(block.text)


@each_page(quick_commands_of)
def test_its_commands_run(gantry, installed, page):
    folder = gantry.folder
    shutil.copytree(ROOT / "examples", folder / "examples")
    (folder / "build").symlink_to(BUILD)
    save_files(page, folder)
    env = gantry.env | {"HOME": str(folder), "PATH": f"{installed}/bin:{os.environ['PATH']}"}
    script = "\n".join(quick_commands_of(page))
    subprocess.run(["bash", "-euxo", "pipefail", "-c", script], cwd=folder, env=env, check=True)


@each_page(lambda page: blocks_of(page, "json"))
def test_its_jobs_run(gantry, usable_devices, page):
    (gantry.folder / "plates").mkdir()
    for path in ["plate.npy", "plates/a.npy", "plates/b.npy"]:
        np.save(gantry.folder / path, np.eye(16))
    save_files(page, gantry.folder)
    for number, block in enumerate(blocks_of(page, "json")):
        is_whole = block.text.startswith("{")
        keys = json.loads(block.text if is_whole else f"{{{block.text}}}")
        (gantry.folder / "shown.json").write_text(block.text)
        if "plugins" in keys:
            gantry("devices", "--config", "shown.json")
        elif "functions" in keys:
            template = (ROOT / "plugin-api/templates/functions.c").read_text()
            for name, function in keys["functions"].items():
                assert all(word in template for word in [name, *function["args"]])
        elif not is_whole:
            gantry.run("x = np.ones(3)", **keys)
        elif "kernels" in keys:
            gantry("verify", "shown.json", "--device", ",".join(usable_devices))
        else:
            result = gantry("run", "shown.json", "--device", "cpu", "--out", number)
            assert result.stdout or list(gantry.folder.glob(f"{number}/**/*.*"))


@each_page()
def test_its_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", FENCE.sub("", page.read_text())):
        path, _, anchor = target.partition("#")
        linked = page.parent / path if path else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], target


@each_page()
def test_the_paths_and_flags_that_it_names_exist(gantry, page):
    for code in commands_of(page) + spans_of(page):
        paths = [ROOT / path for path in CHECKOUT_PATH.findall(code) if "build/" not in code]
        assert all(path.exists() or "NAME" in path.parts for path in paths), code
        if command := re.match(r"(?:\w+run )?gantry (plugin \w+|[a-z]+)", code):
            known = gantry(*command[1].split(), "--help").stdout
        elif script := re.match(r"(?:python )?((?:bench|scripts)/\S+) ", code):
            known = (ROOT / script[1]).read_text() + " --help"
        else:
            continue
        assert set(FLAG.findall(code)) <= set(FLAG.findall(known)), code


def test_every_command_and_flag_is_documented(gantry):
    docs = "".join(page.read_text() for page in PAGES)
    listed = re.findall(r"^  ([a-z]+)   ", gantry("--help").stdout, re.MULTILINE)
    assert "run" in listed
    for command in [*listed, "plugin new", "plugin check"]:
        assert f"gantry {command}" in docs
        flags = FLAG.findall(gantry(*command.split(), "--help").stdout)
        assert set(flags) <= set(FLAG.findall(docs))


def test_the_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []
