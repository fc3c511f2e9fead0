import pytest
from msgspec.structs import replace

from hemlight.simulator.rig.box import CONFIGURATION
from hemlight.simulator.rig.world import World
from hemlight.station.settings import read_settings


@pytest.fixture
def settings():
    usual = read_settings(CONFIGURATION)
    return replace(usual, camera=replace(usual.camera, size=(1536, 864)))


@pytest.fixture
def world():
    return World()
