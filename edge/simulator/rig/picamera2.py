"""A strict stand-in for picamera2, with the habits of the real one that catch programs out.

Frames come on the sensor's own beat, a read-out late. Without `flush` an old one is returned. The
default format is R, G, B; rows are padded; buffers are used in turn; the tuning is read only as
libcamera starts; and after a time-out nothing closes until the job is cancelled. Where the real
one would hang, leak or quietly give poor pictures, this one raises.
"""

import contextlib
import math
import weakref
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, ClassVar

from hemlight.arrays import Image
from hemlight.rig.clock import Clock
from hemlight.simulator.rig.sensor import Sensor
from hemlight.simulator.rig.world import World

MODES = {(4608, 2592): 14.35, (2304, 1296): 56.0, (1536, 864): 120.0}
"""Those of Camera Module 3, with their frames a second."""
PROCESSING_S = 0.02
_FEWEST_IN_FLIGHT = 3
_CONTROLS = (
    "AfMode", "AnalogueGain", "AwbEnable", "ColourGains", "ExposureTime", "FrameDurationLimits",
    "LensPosition", "NoiseReductionMode", "ScalerCrop",
)  # fmt: skip

Settings = dict[str, Any]
_A_RAW_STREAM: Settings = {}


class MisuseError(Exception):
    """On a Pi this would hang, or spoil the pictures without a word."""


@dataclass
class _Libcamera:
    world: World
    sensor: Sensor
    clock: Clock
    tuning: Settings | None = None
    """What it started with, while it runs."""
    has_leaked: bool = False


class CompletedRequest:
    def __init__(self, pixels: Image, metadata: Settings) -> None:
        self._pixels, self._metadata, self._released = pixels, metadata, False

    def get_metadata(self) -> Settings:
        return self._metadata

    def release(self) -> None:
        if self._released:
            raise RuntimeError("CompletedRequest: lock now has negative ref_count")
        self._released = True


class MappedArray:
    def __init__(
        self, request: CompletedRequest, stream: str, reshape: bool = True, write: bool = True
    ) -> None:
        if stream != "main" or request._released or not reshape:
            raise MisuseError("only the main stream of a held request can be mapped")
        self.array = request._pixels.view()
        self.array.flags.writeable = write

    def __enter__(self) -> "MappedArray":
        return self

    def __exit__(self, exc_type: object, exc_value: object, exc_traceback: object) -> None:
        del self.array


class Picamera2:
    _libcamera: ClassVar[_Libcamera]

    @staticmethod
    def load_tuning_file(tuning_file: str, dir: str | None = None) -> Settings:
        if tuning_file != "imx708.json":
            raise RuntimeError("Tuning file not found")
        adaptive = [{"rpi.contrast": {"ce_enable": 1}}, {"rpi.alsc": {"n_iter": 100}}]
        return {"version": 2.0, "algorithms": adaptive}

    @staticmethod
    def find_tuning_algo(tuning: Settings, name: str) -> Settings:
        found: Settings = next(each for each in tuning["algorithms"] if name in each)[name]
        return found

    @classmethod
    def global_camera_info(cls) -> list[Settings]:
        cls._start_libcamera(None)
        return [] if cls._libcamera.world.camera_absent else [{"Model": "imx708", "Num": 0}]

    def __init__(
        self,
        camera_num: int = 0,
        verbose_console: int | None = None,
        tuning: Settings | None = None,
        allocator: object = None,
    ) -> None:
        self._start_libcamera(tuning)
        self.global_camera_info()[camera_num]
        self._configuration: Settings = {}
        self._started_at: float | None = None
        self._delivered, self._job_is_queued = -1, False
        self._free: deque[int] = deque()
        self._lent: weakref.WeakValueDictionary[int, Image] = weakref.WeakValueDictionary()

    @property
    def camera_controls(self) -> Settings:
        return dict.fromkeys(_CONTROLS)

    def create_still_configuration(
        self,
        main: Settings | None = None,
        *,
        raw: Settings | None = _A_RAW_STREAM,
        buffer_count: int = 1,
        controls: Settings | None = None,
        queue: bool = True,
        sensor: Settings | None = None,
    ) -> Settings:
        return {
            "main": {"format": "BGR888", "size": max(MODES)} | (main or {}),
            "raw": raw,
            "buffer_count": buffer_count,
            "queue": queue,
            "controls": {"NoiseReductionMode": 2} | (controls or {}),
            "sensor": sensor or {},
        }

    def configure(self, camera_config: Settings | None = None) -> None:
        if camera_config is None or "output_size" not in camera_config["sensor"]:
            raise MisuseError("the sensor's mode is not pinned")
        controls, tuning = camera_config["controls"], self._libcamera.tuning or {}
        if unknown := controls.keys() - _CONTROLS:
            raise RuntimeError(f"Control {min(unknown)} is not advertised by libcamera")
        locked = ("ExposureTime", "AnalogueGain", "ColourGains", "LensPosition")
        adapting = (
            controls["NoiseReductionMode"],
            controls.get("AwbEnable", True),
            self.find_tuning_algo(tuning, "rpi.contrast")["ce_enable"],
            self.find_tuning_algo(tuning, "rpi.alsc")["n_iter"],
        )
        if any(adapting) or not all(map(controls.get, locked)) or controls.get("AfMode") != 0:
            raise MisuseError("the picture is not locked")
        if camera_config["raw"] is not None:
            raise MisuseError("raw buffers that nobody reads would take the camera's memory")
        if self._libcamera.has_leaked:
            raise MisuseError("it was closed while an array pointed into a buffer, and leaked them")
        self._free = deque(range(camera_config["buffer_count"]))
        wanted = camera_config["sensor"]["output_size"]
        mode = min(MODES, key=lambda size: math.dist(size, wanted))
        self._configuration = camera_config | {"sensor": {"output_size": mode, "bit_depth": 10}}

    def camera_configuration(self) -> Settings:
        return self._configuration

    def start(self, config: None = None, show_preview: bool = False) -> None:
        self._started_at = self._libcamera.clock.now()

    @contextlib.contextmanager
    def captured_request(
        self, wait: float | None = None, flush: int | None = None
    ) -> Iterator[CompletedRequest]:
        if not wait or self._started_at is None or self._job_is_queued:
            raise MisuseError("this capture could wait for ever")
        world, clock = self._libcamera.world, self._libcamera.clock
        if world.camera_hangs or world.camera_absent:
            self._job_is_queued = True
            clock.sleep(wait)
            raise TimeoutError
        if len(self._free) - self._configuration["queue"] < _FEWEST_IN_FLIGHT:
            raise MisuseError("with so few buffers left to it, the camera would drop frames")
        slot = self._free.popleft()
        request = self._next_request(slot, self._started_at, (flush or 0) / 1e9)
        try:
            yield request
        finally:
            request.release()
            self._free.append(slot)

    def cancel_all_and_flush(self) -> None:
        self._job_is_queued = False

    def stop(self) -> None:
        if self._job_is_queued:
            raise MisuseError("stopping would queue for ever behind the capture that timed out")
        self._started_at = None

    def close(self) -> None:
        self.stop()
        self._libcamera.has_leaked |= bool(self._lent)
        self._libcamera.tuning = None

    @classmethod
    def _start_libcamera(cls, tuning: Settings | None) -> None:
        if cls._libcamera.tuning is None:
            cls._libcamera.tuning = tuning or cls.load_tuning_file("imx708.json")

    def _next_request(self, slot: int, started_at: float, flush: float) -> CompletedRequest:
        clock, controls = self._libcamera.clock, self._configuration["controls"]
        mode = self._configuration["sensor"]["output_size"]
        period = max(controls["FrameDurationLimits"][0] / 1e6, 1 / MODES[mode])
        exposure = controls["ExposureTime"] / 1e6
        # Read-out takes a whole frame, as it does in each mode at its full rate.
        delay = exposure + period + PROCESSING_S
        newest = math.floor((clock.now() - delay - started_at) / period)
        oldest = newest if self._configuration["queue"] else newest + 1
        self._delivered = max(self._delivered + 1, oldest, math.ceil((flush - started_at) / period))
        exposed_at = started_at + self._delivered * period
        clock.sleep(max(exposed_at + delay - PROCESSING_S - clock.now(), 0))

        sensor = self._libcamera.sensor
        pixels = sensor.buffers.pixels(slot)
        self._lent[id(pixels)] = pixels
        if not self._libcamera.world.camera_freezes:
            sensor.expose(slot, exposed_at, exposed_at + exposure + period)
        clock.sleep(max(exposed_at + delay - clock.now(), 0))  # rendering counts as processing
        metadata = {
            "SensorTimestamp": round((exposed_at + exposure) * 1e9),
            "ExposureTime": controls["ExposureTime"] - 7,  # rounded to whole rows
            "AnalogueGain": controls["AnalogueGain"],
            "ScalerCrop": (0, 0, *max(MODES)),
        }
        is_bgr = self._configuration["main"]["format"] == "RGB888"
        return CompletedRequest(pixels if is_bgr else pixels[..., ::-1], metadata)


def stand_in(world: World, sensor: Sensor, clock: Clock) -> SimpleNamespace:
    """What `import picamera2` would give, with one camera over this world."""
    camera = type("Picamera2", (Picamera2,), {"_libcamera": _Libcamera(world, sensor, clock)})
    return SimpleNamespace(Picamera2=camera, MappedArray=MappedArray)
