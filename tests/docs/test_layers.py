"""Folders include one another only in the order of the tables in the docs."""

import re

import pytest
from conftest import ROOT


def folders_in_order(page):
    table = (ROOT / page).read_text().split("| Folder | Job |")[1].split("\n\n")[0]
    first_cells = re.findall(r"^\|([^|]+)\|", table, re.MULTILINE)
    return re.findall(r"`(\w+)/?`", "".join(first_cells))


def includes_under(folder):
    for path in folder.rglob("*.[ch]*"):
        for name in re.findall(r'^#include "([^"]+)"', path.read_text(), re.MULTILINE):
            yield path, name


def upward_includes(top, order):
    assert sorted(order) == sorted(path.name for path in top.iterdir() if path.is_dir())
    prefix = "lang/" if top.name == "lang" else ""
    return [
        f"{path.relative_to(ROOT)} includes {name}"
        for position, folder in enumerate(order)
        for path, name in includes_under(top / folder)
        if name.startswith(tuple(f"{prefix}{later}/" for later in order[position + 1 :]))
    ]


@pytest.mark.parametrize(
    ("top", "page"), [("host", "docs/architecture.md"), ("plugins/cpu", "docs/performance-cpu.md")]
)
def test_a_folder_uses_only_those_above_it(top, page):
    assert upward_includes(ROOT / top, folders_in_order(page)) == []


def test_the_parts_of_the_language_go_in_the_order_of_the_build():
    order = re.findall(r"add_subdirectory\(lang/(\w+)", (ROOT / "host/CMakeLists.txt").read_text())
    assert upward_includes(ROOT / "host/lang", order) == []


@pytest.mark.parametrize("top", ["plugin-api", "plugins"])
def test_plugins_see_nothing_of_the_host(top):
    hosts = {path.relative_to(ROOT / "host").as_posix() for path in ROOT.glob("host/*/**/*.hpp")}
    assert [name for _, name in includes_under(ROOT / top) if name in hosts or ".." in name] == []
