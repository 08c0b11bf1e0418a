import pytest
from faking import Workshop


@pytest.fixture
def shop(gantry):
    """A workshop in which the built-in GPU plugins are off."""
    shop = Workshop(gantry)
    shop.configure(plugins={"cuda": {"enabled": False}})
    return shop
