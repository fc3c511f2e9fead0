"""The camera, through picamera2: one mode, a locked picture, and a time limit on every call."""

import contextlib
import gc
import math
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, TypeVar

from hemlight.arrays import Image
from hemlight.calibration.camera import SensorMode
from hemlight.rig.faults import FaultError, StuckError
from hemlight.rig.wiring import CameraSettings

FRAME_LIMIT_S = 2.0
CALL_LIMIT_S = 15.0
_BUFFERS = 4
"""One is held throughout an inspection, and the camera needs three to drop no frames."""
_CONTROL_ROUNDING = 0.07
_LEAST_LEVELS = 4
_OFF = _MANUAL = 0

Result = TypeVar("Result")


@dataclass(frozen=True)
class Frame:
    pixels: Image
    """BGR. The camera's own buffer, so to be copied by whoever keeps it."""
    exposed_at: float
    sensor: SensorMode


class Camera:
    """Opens on first use, and again after any fault. `library` is picamera2 or its stand-in."""

    def __init__(self, settings: CameraSettings, library: Any) -> None:
        self._settings, self._library = settings, library
        self.size = settings.size
        self._device: Any = None
        self._has_failed = False
        self._samples: deque[bytes] = deque(maxlen=2 * _BUFFERS)

    @property
    def buffers_mb(self) -> float:
        return _BUFFERS * 3 * math.prod(self.size) / 1e6

    def open(self) -> None:
        # Not at the fault itself: picamera2 leaks all its buffers if it is closed while an array
        # points into one, as those in the fault's traceback do.
        if self._has_failed:
            gc.collect()
            self.close()
        if self._device is None:
            with self._as_faults():
                _within(CALL_LIMIT_S, self._open)

    @contextlib.contextmanager
    def frame(self, after: float) -> Iterator[Frame]:
        """Borrow a frame whose exposure began no sooner than `after`."""
        self.open()
        try:
            with contextlib.ExitStack() as borrowed:
                with self._as_faults():
                    request = borrowed.enter_context(
                        self._device.captured_request(wait=FRAME_LIMIT_S, flush=int(after * 1e9))
                    )
                    mapped = self._library.MappedArray(request, "main", write=False)
                    pixels = borrowed.enter_context(mapped).array
                    frame = self._checked(pixels, request.get_metadata())
                yield frame
        except FaultError as fault:
            self._has_failed |= fault.trouble == "camera"
            raise

    def close(self) -> None:
        device, self._device, self._has_failed = self._device, None, False
        if device:
            # In this order, or the other two would queue for ever behind a capture that timed out.
            for call in (device.cancel_all_and_flush, device.stop, device.close):
                with contextlib.suppress(RuntimeError, OSError):
                    _within(CALL_LIMIT_S, call)

    @contextlib.contextmanager
    def _as_faults(self) -> Iterator[None]:
        try:
            yield
        except TimeoutError as error:
            raise FaultError("camera", "the camera sends no frames") from error
        except (RuntimeError, OSError) as error:
            raise FaultError("camera", f"the camera failed: {error}") from error

    def _open(self) -> None:
        settings, driver = self._settings, self._library.Picamera2
        if not (cameras := driver.global_camera_info()):
            raise RuntimeError("none is connected")
        # Asking started libcamera with the stock tuning, and only closing a camera stops it again.
        driver().close()
        tuning = driver.load_tuning_file(f"{cameras[0]['Model']}.json")
        # These two adapt to the scene even when exposure and white balance are locked.
        driver.find_tuning_algo(tuning, "rpi.contrast")["ce_enable"] = 0
        driver.find_tuning_algo(tuning, "rpi.alsc")["n_iter"] = 0
        with contextlib.ExitStack() as on_failure:
            device = driver(tuning=tuning)
            on_failure.callback(device.close)
            device.configure(
                device.create_still_configuration(
                    main={"size": settings.size, "format": "RGB888"},  # which is B, G, R
                    sensor={"output_size": settings.size, "bit_depth": settings.bit_depth},
                    raw=None,
                    buffer_count=_BUFFERS,
                    queue=False,
                    controls=self._controls(device.camera_controls),
                )
            )
            granted = device.camera_configuration()
            for size in (granted["sensor"]["output_size"], granted["main"]["size"]):
                if tuple(size) != settings.size:
                    raise RuntimeError(
                        "it has no mode of {}x{}, and offers {}x{}".format(*settings.size, *size)
                    )
            device.start()
            on_failure.pop_all()
        self._device = device

    def _controls(self, offered: dict[str, object]) -> dict[str, object]:
        settings = self._settings
        frame_us = round(1e6 / settings.frames_per_second)
        where_offered = {
            "AwbEnable": False,
            "ColourGains": settings.colour_gains,
            "AfMode": _MANUAL,
            "LensPosition": 1000 / settings.focus_mm,
        }
        return {
            "ExposureTime": settings.exposure_us,
            "AnalogueGain": settings.gain,
            "FrameDurationLimits": (frame_us, frame_us),
            "NoiseReductionMode": _OFF,  # a Pi 5 would blend one lighting into the next
            **{name: value for name, value in where_offered.items() if name in offered},
        }

    def _checked(self, pixels: Image, metadata: dict[str, Any]) -> Frame:
        settings = self._settings
        for name, wanted in (
            ("ExposureTime", settings.exposure_us),
            ("AnalogueGain", settings.gain),
        ):
            if not math.isclose(metadata[name], wanted, rel_tol=_CONTROL_ROUNDING):
                raise RuntimeError(f"its {name} is {metadata[name]:g}, not the {wanted:g} set")
        # Noise makes any two frames differ, unless they are black or white nearly all over.
        # A camera that stops writing still hands over its buffers in turn, each with an old frame.
        sample = pixels[::64, ::64].tobytes()
        if sample in self._samples and len(set(sample)) > _LEAST_LEVELS:
            raise RuntimeError("it sends the same frames again and again")
        self._samples.append(sample)
        exposed_ns = metadata["SensorTimestamp"] - 1000 * metadata["ExposureTime"]
        return Frame(pixels, exposed_ns / 1e9, SensorMode(settings.size, metadata["ScalerCrop"]))


def _within(limit_s: float, call: Callable[[], Result]) -> Result:
    """Make a call that has no time limit of its own, on a thread that can be left behind."""
    outcome: Future[Result] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(limit_s)
    if not outcome.done():
        raise StuckError(f"the camera's driver has not answered for {limit_s:g} s")
    return outcome.result()
