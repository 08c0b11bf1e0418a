"""Resolving, loading and proving libraries, for a fake plugin with a toolkit laid out as CUDA's."""

import os
import shutil

import pytest
from faking import (
    WINDOWS,
    file_name,
    library_of,
    library_path,
    linux_only,
    native,
    reasons,
    verdict_on,
    windows_only,
)

RUNTIME, COMPILER, BUILTINS, BLAS, DRIVER = (
    file_name(stem, 13) for stem in ("fakert", "fakertc", "fakebuiltins", "fakeblas", "fakedriver")
)
MANIFEST = {
    "search": {"variables": ["FAKE_HOME"], "folders": ["lib", "wheels/*/lib"]},
    "libraries": [
        {"name": "driver", "file": DRIVER, "driver": True},
        {
            "name": "runtime",
            "file": RUNTIME,
            "toolkit": True,
            "needs": ["driver"],
            "exports": ["fake_work"],
            "version": {"function": "fake_version", "major": 13},
        },
        {"name": "builtins", "file": BUILTINS, "toolkit": True},
        {"name": "compiler", "file": COMPILER, "toolkit": True, "needs": ["builtins"]},
        {"name": "blas", "file": BLAS, "toolkit": True, "optional": True},
    ],
}
WORK = "EXPORT void fake_work(void) {}"


def runtime(shop, folder, version=13010, code=WORK, file=RUNTIME, **options):
    code += f"\nEXPORT int fake_version(int* version) {{ *version = {version}; return 0; }}"
    return shop.library(f"{folder}/{file}", code, **options)


def toolkit(shop, folder, **options):
    """Makes a complete installation, and returns its runtime."""
    for file in (COMPILER, BUILTINS):
        shop.library(f"{folder}/{file}", WORK)
    return runtime(shop, folder, **options)


def plugin_for(shop, linked, manifest=MANIFEST, **options):
    code = "IMPORT int fake_version(int*);"
    return shop.plugin(
        manifest=manifest, code=code, links=[linked], **{"BOUND": "fake_version"} | options
    )


def asking_for(library):
    call = f'host->library_symbol(host->context, "{library}", "fake_work", &found, error)'
    return f"void* found; if ({call} != GANTRY_OK) return GANTRY_UNAVAILABLE"


def on_path(*fakes):
    return library_path(*(fake.path.parent for fake in fakes))


def pin(shop, *folders):
    shop.configure(plugins={"fake": {"library_dirs": list(folders)}})


@pytest.fixture
def good(shop):
    """The runtime of a complete installation, which the fake plugin is linked against."""
    good = toolkit(shop, "good")
    plugin_for(shop, good)
    return good


def narrow(shop):
    if WINDOWS:
        return runtime(shop, "bad", cc="i686-w64-mingw32-gcc-posix")
    fake = runtime(shop, "bad")
    fake.path.write_bytes(b"\x7fELF\x01" + fake.path.read_bytes()[5:])
    return fake


def orphaned(shop, spoil):
    helper = shop.library(f"bad/{file_name('helper', 1)}", "EXPORT void help(void) {}")
    code = "IMPORT void help(void); EXPORT void fake_work(void) { help(); }"
    fake = runtime(shop, "bad", code=code, links=[helper])
    spoil(helper)
    return fake


FAULTS = {
    "renamed": (lambda shop: runtime(shop, "bad", name=file_name("fakert", 12)), "internal name"),
    "32-bit": (narrow, "32-bit"),
    "architecture": (lambda shop: runtime(shop, "bad").retarget(), "ARM64"),
    "function": (lambda shop: runtime(shop, "bad", code=""), "lacks the function fake_work"),
    "short": (lambda shop: runtime(shop, "bad").truncate(), "cut short"),
    "dependency": (
        lambda shop: orphaned(shop, lambda helper: helper.path.unlink()),
        f"{file_name('helper', 1)} is missing",
    ),
    "short-dependency": (
        lambda shop: orphaned(shop, lambda helper: helper.truncate()),
        f"{file_name('helper', 1)} is cut short",
    ),
    "other-major": (
        lambda shop: runtime(shop, "bad", file=file_name("fakert", 12)),
        "another version",
    ),
    "incomplete": (lambda shop: runtime(shop, "bad"), "installation with no usable"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_an_unfit_candidate_is_passed_over_unrun(shop, good, fault):
    make, verdict = FAULTS[fault]
    bad = make(shop)
    entry = shop.doctor(env=on_path(bad, good))
    library = library_of(entry, "runtime")
    assert (entry["status"], library["path"], library["version"]) == ("ok", str(good), "13.1")
    assert verdict in verdict_on(library, bad)
    assert bad.loads == 0


@windows_only
@pytest.mark.parametrize(
    ("fault", "code"), [("32-bit", "0xC000007B"), ("function", "0xC0000139"), ("dependency", "126")]
)
def test_windows_codes_are_explained(shop, good, fault, code):
    assert code in shop.doctor(env=on_path(FAULTS[fault][0](shop)))["reason"]


def test_the_dependency_of_a_library_lacks_a_function(shop, good):
    bad = orphaned(shop, lambda helper: shop.library(helper.path, WORK))
    shutil.copy(bad.path, good.path)
    shutil.copy(bad.path.with_name(file_name("helper", 1)), good.path.parent)
    entry = shop.doctor(env=on_path(good))
    assert entry["status"] == "rejected"
    assert str(good) in entry["reason"]
    assert ("function help" if WINDOWS else "symbol: help") in entry["reason"]


def test_a_missing_library_comes_with_its_cure(shop, good):
    message = shop.run("fake", code=3).stderr
    assert f"{RUNTIME} was not found" in message
    assert "plugins.fake.library_dirs" in message


def test_the_order_of_the_search(shop, good):
    packages = "Lib/site-packages" if WINDOWS else "lib/python3.12/site-packages"
    places = ["plugins", "home/lib", "conda/lib", f"venv/{packages}/wheels/all/lib", "listed"]
    for place in places:
        shutil.copytree(good.path.parent, shop.folder / place, dirs_exist_ok=True)
    env = library_path(shop.folder / "listed") | {
        "FAKE_HOME": native(shop.folder / "home"),
        "CONDA_PREFIX": native(shop.folder / "conda"),
        "VIRTUAL_ENV": native(shop.folder / "venv"),
    }
    for place in places:
        file = shop.folder / place / RUNTIME
        assert library_of(shop.doctor(env=env), "runtime")["path"] == native(file)
        file.unlink()


def test_library_dirs_hide_everything_but_the_driver(shop, good):
    pinned = toolkit(shop, "pinned")
    driver = shop.library(f"good/{DRIVER}")
    pin(shop, "pinned")
    entry = shop.doctor(env=on_path(good))
    assert library_of(entry, "runtime")["path"] == str(pinned)
    assert library_of(entry, "driver")["path"] == str(driver)
    assert "outside library_dirs" in verdict_on(library_of(entry, "runtime"), good)
    pinned.path.unlink()
    assert "not found in library_dirs" in shop.doctor(env=on_path(good))["reason"]
    assert good.loads == 0


def test_a_toolkit_comes_from_one_installation(shop, good):
    foreign = shop.library(f"foreign/{BLAS}", WORK)
    blas = library_of(shop.doctor(env=on_path(foreign, good)), "blas")
    assert blas["path"] is None
    assert "another installation" in verdict_on(blas, foreign)
    assert foreign.loads == 0


def test_the_wheels_of_one_environment_are_one_installation(shop, good):
    wheel = runtime(shop, "packages/wheels/runtime/lib")
    compiler = shop.library(f"packages/wheels/compiler/lib/{COMPILER}", WORK)
    shop.library(f"packages/wheels/compiler/lib/{BUILTINS}")
    entry = shop.doctor(env=on_path(wheel, good))
    assert library_of(entry, "runtime")["path"] == str(wheel)
    assert library_of(entry, "compiler")["path"] == str(compiler)


def test_libraries_are_loaded_when_asked_for_and_dependencies_first(shop):
    good = runtime(shop, "good")
    builtins = shop.library(f"good/{BUILTINS}")
    needs_builtins = f'if (!fopen("{builtins.marker}", "r")) CRASH'
    compiler = shop.library(f"good/{COMPILER}", WORK, ON_LOAD=needs_builtins)
    blas = shop.library(f"good/{BLAS}", WORK)
    plugin_for(shop, good, ON_OPEN=asking_for("compiler"))
    pin(shop, "good")
    assert "crashed" not in reasons(shop.run("fake", "cpu"))
    assert (builtins.loads, compiler.loads, blas.loads) == (1, 1, 0)


@pytest.mark.parametrize("entry", ["", ".", "relative"])
def test_nothing_comes_from_the_current_directory(shop, entry):
    helper = shop.library(f"good/{file_name('helper', 1)}", "EXPORT void help(void) {}")
    code = "IMPORT void help(void); EXPORT void fake_work(void) { help(); }"
    good = toolkit(shop, "good", code=code, links=[helper])
    plugin_for(shop, good)
    here = entry or "."
    decoys = [toolkit(shop, here), shop.library(f"{here}/{DRIVER}")]
    decoys.append(shop.library(f"{here}/{helper.path.name}", "EXPORT void help(void) {}"))
    found = shop.doctor(env=library_path(entry, good.path.parent) | {"FAKE_HOME": here})
    assert library_of(found, "runtime")["path"] == str(good)
    assert [decoy.loads for decoy in decoys] == [0, 0, 0]


def test_a_damaged_driver_is_not_left_for_the_runtime_to_open(shop, good):
    driver = shop.library(f"good/{DRIVER}").truncate()
    assert f"{driver}, which is cut short" in shop.doctor(env=on_path(good))["reason"]
    assert good.loads == 0


def test_a_library_that_answers_with_another_major_is_rejected(shop):
    liar = toolkit(shop, "liar", version=12090)
    plugin_for(shop, liar)
    assert f"{liar} is version 12.9" in shop.doctor(env=on_path(liar))["reason"]


def holding(shop, fake):
    """The environment of a process that holds `fake` before the plugin is loaded."""
    if not WINDOWS:
        return {"LD_PRELOAD": str(fake)}
    shop.plugin("early", {"priority": 2000}, ON_ENTRY=f'LOAD("Z:{fake.path}")')
    return {}


def test_a_fit_copy_that_the_process_holds_is_used(shop, good):
    held = toolkit(shop, "held", version=13020)
    entry = shop.doctor(env=on_path(good) | holding(shop, held))
    library = library_of(entry, "runtime")
    assert (entry["status"], library["path"], library["version"]) == ("ok", str(held), "13.2")
    assert library_of(entry, "compiler")["path"] == native(held.path.with_name(COMPILER))
    assert good.loads == 0


def test_a_held_copy_outside_library_dirs_is_refused_by_both_names(shop, good):
    held = toolkit(shop, "held")
    plugin = plugin_for(shop, good)
    pin(shop, "good")
    entry = shop.doctor(env=holding(shop, held))
    assert entry["status"] == "rejected"
    assert str(held) in entry["reason"]
    assert str(good) in entry["reason"]
    assert plugin.loads == 0


@linux_only
def test_an_interposed_symbol_is_refused_by_both_names(shop, good):
    shim = runtime(shop, "shim", file="libshim.so")
    reason = shop.doctor(env=on_path(good) | holding(shop, shim))["reason"]
    assert str(shim) in reason
    assert str(good) in reason


def test_a_held_copy_of_a_dependency_is_not_bound_silently(shop, good):
    held = shop.library(f"held/{BUILTINS}")
    plugin_for(shop, good, ON_ENUMERATE=asking_for("compiler"))
    reason = shop.doctor(env=on_path(good) | holding(shop, held))["reason"]
    assert str(held) in reason
    assert native(good.path.with_name(BUILTINS)) in reason


@linux_only
def test_another_compiler_that_the_process_loads_later_does_no_harm(shop, good):
    later = [shop.library(f"later/{file}") for file in (BUILTINS, COMPILER)]
    loads = "".join(f'LOAD("{fake}"); ' for fake in later)
    plugin_for(shop, good, ON_ENUMERATE=loads + asking_for("compiler"))
    entry = shop.doctor(env=on_path(good))
    assert (entry["status"], [fake.loads for fake in later]) == ("ok", [1, 1])
    assert library_of(entry, "compiler")["path"] == str(good.path.with_name(COMPILER))


def test_the_proof_is_the_plugins_own_pointer(shop, good):
    other = shop.library(f"good/{file_name('other', 1)}", "EXPORT int other(int* v) { return 0; }")
    code = "IMPORT int fake_version(int*); IMPORT int other(int*);"
    shop.plugin(
        manifest=MANIFEST, code=code, links=[good, other], BOUND="other", ON_OPEN="fake_version(0)"
    )
    assert f"bound to {other} instead of {good}" in shop.doctor(env=on_path(good))["reason"]


def test_a_static_library_is_reported_as_such(shop, gantry):
    library = {"name": "runtime", "static": True, "version": {"function": "fake_version"}}
    code = "static int fake_version(int* version) { *version = 13020; return 0; }"
    plugin = shop.plugin(manifest={"libraries": [library]}, code=code, BOUND="fake_version")
    assert f"runtime 13.2: linked statically into {plugin}" in gantry("doctor").stdout


def test_libraries_at_a_long_path_with_letters_of_several_scripts(shop):
    good = toolkit(shop, os.path.join("Jürgen 模型", *["a long name " * 5 + "x"] * 5))
    plugin_for(shop, good)
    library = library_of(shop.doctor(env=on_path(good)), "runtime")
    assert (library["path"], library["version"]) == (str(good), "13.1")
