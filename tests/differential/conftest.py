import pytest
from differential.oracle import TARGETS


def pytest_generate_tests(metafunc):
    """Repeats a test that takes `target` on each of those that its `on` mark names."""
    if "target" in metafunc.fixturenames:
        metafunc.parametrize(
            "target", metafunc.definition.get_closest_marker("on").args, indirect=True
        )


def pytest_configure(config):
    config.addinivalue_line("markers", "on(*targets): the names in oracle.TARGETS to run on")


@pytest.fixture
def target(request, usable_devices):
    chosen = TARGETS[request.param]
    if isinstance(chosen.selector, str) and chosen.selector not in usable_devices:
        pytest.skip(f"this machine has no usable {chosen.selector} device")
    return chosen


@pytest.fixture(autouse=True)
def own_cache_and_configuration(monkeypatch, kernel_cache, tmp_path):
    monkeypatch.setenv("GANTRY_CACHE_DIR", str(kernel_cache))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.delenv("GANTRY_DEVICE", raising=False)
    monkeypatch.delenv("GANTRY_CONFIG", raising=False)
