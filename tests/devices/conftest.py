import pytest
from devices.faking import Workshop


@pytest.fixture
def shop(gantry):
    """A workshop in which the built-in GPU plugins are off, since starting them takes time."""
    shop = Workshop(gantry)
    shop.configure(plugins={"cuda": {"enabled": False}, "opencl": {"enabled": False}})
    return shop
