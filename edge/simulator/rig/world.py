"""The true state of a simulated rig, in a mapped file that several processes can share."""

import ctypes
import mmap
from pathlib import Path
from typing import Literal, Self

import msgspec

FILE = "world"
PIN_COUNT = 28
_HISTORY = 4096
_SCENE_BYTES = 1024


class Shirt(msgspec.Struct, frozen=True):
    """A T-shirt as it was sewn."""

    errors_mm: dict[str, float] = {}
    """From the pattern, by a measure's name, or by `left sleeve` and the like for one side."""
    grade: float = 5.0
    dye: str = "white"
    seed: int = 0


class Scene(msgspec.Struct, frozen=True):
    """What is on the table."""

    thing: Shirt | Literal["template", "sheet", "replica", "board"] | None = None
    seed: int = 0
    """Chooses how it lies."""
    replica_grade: float = 5.0
    board_place: tuple[float, float] = (0.5, 0.5)
    board_tilt: float = 0.0
    folded: bool = False
    hand: bool = False
    shift_mm: float = 0.0
    mat: tuple[int, int, int] = (105, 150, 80)


class Lighting(ctypes.Structure):
    _fields_ = (("at", ctypes.c_double), ("top", ctypes.c_bool), ("angle", ctypes.c_double))
    """`angle` is where the raking light comes from, or negative while it is off."""


class World(ctypes.Structure):
    """All zeros is a sound rig, at rest, with an empty table."""

    _scene_slot: int

    _fields_ = (
        # What a person does
        ("pedal_down", ctypes.c_bool),
        ("guard_open", ctypes.c_bool),
        # What goes wrong
        ("camera_hangs", ctypes.c_bool),
        ("camera_freezes", ctypes.c_bool),
        ("camera_black", ctypes.c_bool),
        ("camera_absent", ctypes.c_bool),
        ("strip_dead", ctypes.c_bool),
        ("arm_stalls", ctypes.c_bool),
        ("home_sticks", ctypes.c_int),  # 1 for pressed, -1 for released
        ("room_light", ctypes.c_double),  # more than at set-up, as a share of the box's own light
        ("bump_px", ctypes.c_double),
        # What the pins have done
        ("levels", ctypes.c_bool * PIN_COUNT),
        ("rises", ctypes.c_int64 * PIN_COUNT),
        ("changed_at", ctypes.c_double * PIN_COUNT),
        ("arm_steps", ctypes.c_int),
        ("lost_steps", ctypes.c_int),
        ("_lightings", Lighting * _HISTORY),
        ("_lighting_count", ctypes.c_int64),
        # Two slots, so that a reader never meets one that is half written
        ("_scenes", (ctypes.c_char * _SCENE_BYTES) * 2),
        ("_scene_slot", ctypes.c_int),
    )

    @classmethod
    def of(cls, folder: Path) -> Self:
        """The world of a simulated box's data folder, new if it has none."""
        with (folder / FILE).open("a+b") as file:
            file.truncate(ctypes.sizeof(cls))
            return cls.from_buffer(mmap.mmap(file.fileno(), 0))

    @property
    def scene(self) -> Scene:
        return msgspec.json.decode(self._scenes[self._scene_slot].value or b"{}", type=Scene)

    def lay(self, scene: Scene) -> None:
        self._scenes[1 - self._scene_slot].value = msgspec.json.encode(scene)
        self._scene_slot = 1 - self._scene_slot

    def light(self, at: float, top: bool, angle: float) -> None:
        self._lightings[self._lighting_count % _HISTORY] = Lighting(at, top, angle)
        self._lighting_count += 1

    def lighting_at(self, time: float) -> tuple[bool, float]:
        """Whether the top light was on, and the raking light's angle."""
        count = self._lighting_count
        for index in range(count - 1, max(count - _HISTORY, -1), -1):
            if (lighting := self._lightings[index % _HISTORY]).at <= time:
                return lighting.top, lighting.angle
        return False, -1.0
