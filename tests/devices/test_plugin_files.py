"""What lies in a plugin folder is read before any of it runs."""

import shutil

import pytest
from faking import (
    BUILD,
    SUFFIX,
    device,
    exported_by,
    linux_only,
    native,
    needed_by,
    path_list,
    reasons,
)


@pytest.mark.parametrize(
    ("spoil", "verdict"),
    [
        (lambda shop: shop.plugin().truncate(), "cut short"),
        (lambda shop: shop.plugin().retarget(), "another architecture (ARM64)"),
        (lambda shop: shop.plugin(manifest={"abi": "2.0"}), "ABI 2.0"),
        (lambda shop: shop.plugin(manifest='{"abi": "1.0", '), "bad manifest"),
        (lambda shop: shop.plugin(manifest={"libraries": 3}), '"libraries"'),
        (lambda shop: shop.plugin(manifest="none"), "no manifest"),
        (lambda shop: shop.library(f"plugins/gantry_fake{SUFFIX}"), "not a Gantry plugin"),
    ],
    ids=["short", "architecture", "abi", "syntax", "type", "no-manifest", "foreign"],
)
def test_a_bad_file_is_reported_and_never_run(shop, spoil, verdict):
    plugin = spoil(shop)
    entry = shop.doctor()
    assert (entry["status"], entry["path"]) == ("rejected", str(plugin))
    assert verdict in entry["reason"]
    assert verdict in reasons(shop.run("fake", "cpu"))
    assert plugin.loads == 0


@pytest.mark.parametrize(("content", "verdict"), [(b"", "empty"), (b"text", "not a shared")])
def test_a_file_that_is_no_library(shop, content, verdict):
    shop.plugins.mkdir()
    (shop.plugins / f"gantry_fake{SUFFIX}").write_bytes(content)
    assert verdict in shop.doctor()["reason"]


def test_a_plugin_that_is_not_reached_is_never_loaded(shop):
    first = shop.plugin("first", {"device_types": ["accelerator"]})
    second = shop.plugin("second")
    shop.run("cpu", "first", "second")
    assert (first.loads, second.loads) == (0, 0)
    shop.run("gpu", "cpu")
    assert (first.loads, second.loads) == (0, 1)


def test_a_disabled_plugin_is_never_loaded(shop):
    plugin = shop.plugin()
    shop.configure(plugins={"fake": {"enabled": False}})
    assert "disabled in" in shop.run("fake", code=3).stderr
    assert "disabled" not in str(shop.gantry("doctor", "--json").json["problems"])
    assert plugin.loads == 0


def test_larger_structs_of_a_newer_minor_version(shop):
    shop.plugin(
        manifest={"abi": "1.7", "unknown": [1]},
        devices=[device("newer", size="sizeof *devices")],
        ON_ENTRY="plugin.table.size = sizeof plugin; plugin.table.abi_version += 7",
    )
    assert shop.doctor()["devices"][0]["name"] == "newer"


def test_smaller_structs_of_an_older_minor_version(shop):
    size = "offsetof(gantry_device_info, vendor)"
    shop.plugin(devices=[device("older", size=size, unusable_reason='"beyond its end"')])
    entry = shop.doctor()
    assert (entry["status"], entry["devices"][0]["name"]) == ("ok", "older")


@pytest.mark.parametrize(
    ("script", "reason"),
    [("return NULL", "declines"), ("plugin.table.launch = NULL", "lacks launch")],
)
def test_a_table_that_cannot_serve(shop, script, reason):
    shop.plugin(ON_ENTRY=script)
    assert reason in shop.doctor()["reason"]


def test_the_first_good_plugin_of_a_name_wins(shop, gantry):
    name = f"gantry_fake{SUFFIX}"
    broken, listed, configured = (shop.plugin(path=f"{where}/{name}") for where in "abc")
    broken.truncate()
    shop.configure(plugin_dirs=["c"])
    env = {"GANTRY_PLUGIN_PATH": path_list(listed.path.parent)}
    plugins = gantry("doctor", "--json", "--plugin-dir", "a", env=env).json["plugins"]
    found = [(plugin["path"], plugin["status"]) for plugin in plugins if plugin["name"] == "fake"]
    assert found == [(str(broken), "rejected"), (str(listed), "ok"), (str(configured), "rejected")]
    assert configured.loads == 0


@pytest.mark.parametrize("newest_is_usable", [True, False])
def test_the_newest_usable_variant_serves(shop, newest_is_usable):
    old = shop.plugin("fake12", {"name": "fake", "variant": 12}, [device("by 12")])
    too_old = {} if newest_is_usable else {"unusable_reason": '"too old"'}
    shop.plugin("fake13", {"name": "fake", "variant": 13}, [device("by 13", **too_old)])
    assert ("by 13" if newest_is_usable else "by 12") in reasons(shop.run("fake", "cpu"))
    assert old.loads == (0 if newest_is_usable else 1)


def test_plugins_never_come_from_the_current_directory(shop, gantry):
    plugin = shop.plugin(path=f"gantry_fake{SUFFIX}")
    page = gantry("doctor", env={"GANTRY_PLUGIN_PATH": path_list("", ".")}).stdout
    assert ". is relative, so it is ignored" in page
    assert plugin.loads == 0


@linux_only
def test_a_plugin_that_needs_a_newer_cxx_runtime_is_named(shop):
    (shop.folder / "versions").write_text("GLIBCXX_9.9 { global: from_the_future; };")
    runtime = shop.library(
        "future/libstdc++.so.6",
        "EXPORT void from_the_future(void) {}",
        flags=[f"-Wl,--version-script={shop.folder / 'versions'}"],
    )
    shop.plugin(code="void from_the_future(void);", ON_ENTRY="from_the_future()", links=[runtime])
    assert "GLIBCXX_9.9" in shop.doctor()["reason"]


@pytest.mark.parametrize(
    "plugin",
    sorted((BUILD / "lib" / "gantry").glob(f"gantry_*{SUFFIX}")),
    ids=lambda path: path.stem,
)
@pytest.mark.unsanitized("ASan needs one shared runtime")
def test_each_built_in_plugin_carries_its_own_cxx_runtime(plugin):
    assert not [name for name in needed_by(plugin) if "stdc++" in name or "gcc_s" in name]
    assert exported_by(plugin) == ["gantry_plugin_entry"]


def test_a_long_path_with_letters_of_several_scripts(shop):
    folder = shop.folder.joinpath("Jürgen 模型", *["a long name " * 5 + "x"] * 5)
    folder.mkdir(parents=True)
    copy = shutil.copy(BUILD / "lib" / "gantry" / f"gantry_cpu{SUFFIX}", folder)
    env = {"GANTRY_PLUGIN_PATH": native(folder), "GANTRY_CACHE_DIR": native(folder)}
    entry = shop.doctor("cpu", env)
    assert (entry["path"], entry["devices"][0]["test"]) == (native(copy), "passed")
