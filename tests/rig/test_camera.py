import ast
import inspect
import os
import threading
from pathlib import Path

import cv2
import numpy as np
import pytest
from msgspec.structs import replace

from hemlight.rig import camera
from hemlight.rig.camera import Camera
from hemlight.rig.faults import FaultError, StuckError
from hemlight.rig.orders import Orders
from hemlight.rig.rig import GuardError, Rig
from hemlight.simulator.rig import picamera2
from hemlight.simulator.rig.renderer import Renderer
from hemlight.simulator.rig.virtual_time import VirtualTime
from hemlight.simulator.rig.world import Scene


@pytest.fixture
def time(settings, world):
    return VirtualTime(settings, world)


@pytest.fixture
def library(settings, world, time):
    return picamera2.stand_in(world, Renderer(settings, world), time)


@pytest.fixture
def rig(settings, library, time):
    return Rig(settings.light, Camera(settings.camera, library), time, time)


def test_frames_are_blue_green_red(rig, world):
    world.lay(Scene(mat=(200, 100, 50)))
    with rig.frame() as frame:
        assert frame.pixels[400:460, 700:800].mean(axis=(0, 1)) == pytest.approx(
            (200, 100, 50), abs=3
        )


def test_a_frame_shows_the_new_light_in_every_row_where_a_careless_one_would_not(rig, time):
    for _ in range(3):
        with rig.frame("top"):
            time.sleep(0.3)
    time.exchange(Orders(lighting="dark"))
    with rig.camera.frame(after=0) as careless:
        assert careless.pixels[0].mean() > 80
    for lighting, is_lit in (("dark", False), ("top", True)) * 3:
        with rig.frame(lighting) as frame:
            assert (frame.pixels[::100].mean(axis=(1, 2)) > 60).tolist() == [is_lit] * 9


def test_a_guard_that_flickers_as_the_arm_should_start_spoils_the_sweep(rig, world, time):
    """The arm then stays where it is, so the next picture would be lit from the wrong side."""
    rig.await_arm()
    exchange = time.exchange

    def flickering(orders):
        world.guard_open = orders.move == 1
        return exchange(orders)

    time.exchange = flickering
    with pytest.raises(GuardError):
        rig.test_lights()


def test_no_frames_noise_is_anothers_shifted_which_would_look_like_moved_cloth(rig):
    frames = []
    for _ in range(4):
        with rig.frame() as frame:
            frames.append(frame.pixels[200:712, 500:1012, 1].astype(np.float32))
    _, likeness = cv2.phaseCorrelate(frames[0] - frames[1], frames[2] - frames[3])
    assert likeness < 0.08


def test_a_mode_that_the_sensor_lacks_is_refused(settings, library):
    with pytest.raises(FaultError, match="no mode of 1920x1080, and offers"):
        Camera(replace(settings.camera, size=(1920, 1080)), library).open()


def test_an_exposure_that_did_not_hold_is_a_fault(rig, monkeypatch):
    real = picamera2.CompletedRequest.get_metadata
    monkeypatch.setattr(
        picamera2.CompletedRequest,
        "get_metadata",
        lambda self: real(self) | {"ExposureTime": 33_000},
    )
    with pytest.raises(FaultError, match="ExposureTime is 33000"), rig.frame():
        pass


def test_a_frozen_camera_that_passes_its_buffers_round_is_caught_and_reopens_with_no_leak(
    rig, world
):
    def look():
        with rig.frame():
            pass

    for _ in range(6):
        look()
    world.camera_freezes = True
    with pytest.raises(FaultError, match="the same frames"):
        look()
    world.camera_freezes = False
    look()


def test_a_driver_that_never_returns_is_left_behind(rig, library, monkeypatch):
    rig.camera.open()
    never = threading.Event()
    monkeypatch.setattr(camera, "CALL_LIMIT_S", 0.05)
    monkeypatch.setattr(library.Picamera2, "stop", lambda _: never.wait())
    with pytest.raises(StuckError):
        rig.camera.close()
    never.set()


def test_the_stand_in_ignores_a_tuning_that_comes_after_libcamera_started(library):
    driver = library.Picamera2
    driver.global_camera_info()
    tuning = driver.load_tuning_file("imx708.json")
    driver(tuning=tuning)
    assert driver._libcamera.tuning is not tuning


@pytest.mark.parametrize("name", ["Picamera2", "CompletedRequest", "MappedArray"])
def test_the_stand_in_has_the_real_packages_signatures(name):
    """.ci/run fetches the package's source, which cannot be imported without libcamera."""
    if not (source := os.environ.get("PICAMERA2_SOURCE")):
        pytest.skip("set PICAMERA2_SOURCE to a folder that picamera2 is unpacked in")
    modules = [Path(source, "picamera2", f"{part}.py") for part in ("picamera2", "request")]
    nodes = [node for module in modules for node in ast.parse(module.read_bytes()).body]
    (real_class,) = [node for node in nodes if getattr(node, "name", "") == name]
    real = {
        node.name: [one.arg for one in node.args.args if one.arg != "self"]
        for node in real_class.body
        if isinstance(node, ast.FunctionDef)
    }
    ours = {
        key: one for key, one in vars(getattr(picamera2, name)).items() if not key.startswith("_")
    }
    assert ours.keys() <= real.keys()
    if name != "CompletedRequest":  # which only the library itself makes
        ours["__init__"] = getattr(picamera2, name).__init__
    for key, member in ours.items():
        function = getattr(member, "fget", getattr(member, "__func__", member))
        parameters = inspect.signature(function).parameters.values()
        taken = [one for one in parameters if one.name not in ("self", "cls")]
        in_order = [one.name for one in taken if one.kind is not one.KEYWORD_ONLY]
        assert in_order == real[key][: len(in_order)], key
        assert {one.name for one in taken} <= set(real[key]), key
