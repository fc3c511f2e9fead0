"""Keeping pictures to teach with: all that is laid in teach mode, and whatever a worker tapes."""

import logging
import statistics
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from hemlight.arrays import Image
from hemlight.errors import HemlightError
from hemlight.rig.faults import FaultError
from hemlight.rig.rig import GuardError
from hemlight.spec.ruling import SMOOTHNESS
from hemlight.spec.style import NO_CHART, Style
from hemlight.station.albums import Albums
from hemlight.station.entries import Inspection
from hemlight.station.inspector import Look
from hemlight.station.table import Sight
from hemlight.station.view import View

if TYPE_CHECKING:
    from hemlight.station.station import Station

Answer = TypeVar("Answer")

log = logging.getLogger("hemlight")


@dataclass(frozen=True)
class _Laying:
    number: int
    picture: Image
    look: Look
    view: View


class Teaching:
    def __init__(self, station: "Station") -> None:
        self._station = station
        self._albums = Albums(station.folder.teaching, station.settings.storage.teaching_mb)
        self._clerk = ThreadPoolExecutor(1)
        self._laying: _Laying | None = None
        self._sweeps = False
        self.name = ""
        """What is being taught. While there is one, nothing is inspected."""

    def start(self, name: str, sweeps: bool) -> None:
        station = self._station
        if sweeps and not station.settings.light.angles:
            raise HemlightError("this box has no raking light")
        station.choose(None)
        station.last = None  # whose verdict would stay on the screen, beside other garments
        station.cycle.armed = True  # the first garment may be lying there already
        self.name, self._sweeps = name, sweeps
        self._say("lay each garment in turn")

    def stop(self) -> None:
        self.name, self._station.notices["teaching"] = "", None

    def take(self, picture: Image, sight: Sight) -> None:
        """Keep what lies on the table."""
        station, name, view = self._station, self.name, self._station.view
        try:
            if self._sweeps:
                number = self._take_specimen(picture, sight)
            else:
                number = self.ask(lambda to: to.add_photo(name, picture, view, view.calibration))
            self._say(f"kept as number {number}")
        except FaultError:
            raise
        except (HemlightError, OSError) as error:
            self._say(f"NOT KEPT: {error}")
        station.cycle.fired(sight, station.rig.clock.now())
        station.cycle.forget()

    def hold(self, inspection: Inspection, picture: Image, look: Look) -> None:
        """In case this garment is taped."""
        self._laying = _Laying(inspection.number, picture.copy(), look, self._station.view)

    def let_go(self) -> None:
        """Another garment has come, so the last can no longer be taped."""
        self._laying = None

    def taped(self, inspection: Inspection, style: Style) -> None:
        """Keep the garment in hand, beside the loop, with the values that it has been given."""
        if (laying := self._laying) is None:
            return
        number, look, view = laying.number, laying.look, laying.view
        if tapes_mm := _of_the_type(inspection, style):
            shown = (laying.picture, view, view.calibration_for(style), (number, tapes_mm))
            keeping = self._clerk.submit(self._albums.add_photo, style.type, *shown)
            keeping.add_done_callback(self._note_failure)
        grade = inspection.findings.tapes.get(SMOOTHNESS)
        if grade and look.grading and look.grading.grade and look.lit and look.cloth is not None:
            swept = (look.lit, look.cloth, view, (number, grade))
            keeping = self._clerk.submit(self._albums.add_specimen, style.type, *swept)
            keeping.add_done_callback(self._note_failure)

    def ask(self, call: Callable[[Albums], Answer]) -> Answer:
        """Use the albums, once all that is on its way to them has been written."""
        return self._clerk.submit(call, self._albums).result()

    def close(self) -> None:
        self._clerk.shutdown()

    def _take_specimen(self, picture: Image, sight: Sight) -> int:
        station, name, view = self._station, self.name, self._station.view
        any_type = next(iter(station.models.garment.types))
        try:
            station.rig.await_arm()
        except GuardError as error:
            raise HemlightError("close the guard, and lay it again") from error
        only_graded = Style(name=name, type=any_type, chart=NO_CHART, lowest_grade=1)
        look = station.inspector.inspect(only_graded, picture, sight)
        lit, cloth = look.lit, look.cloth
        if look.findings.mislaid or lit is None or cloth is None:
            raise HemlightError(look.findings.mislaid[0])
        return self.ask(lambda albums: albums.add_specimen(name, lit, cloth, view))

    def _say(self, news: str) -> None:
        self._station.notices["teaching"] = f"Teaching {self.name}: {news}"

    def _note_failure(self, keeping: Future[int]) -> None:
        if error := keeping.exception():
            log.error("a taped garment's picture was not kept: %s", error)


def _of_the_type(inspection: Inspection, style: Style) -> dict[str, float]:
    """The values that can teach the type: none with a side untaped, or moved by the style."""
    sides: dict[str, list[float]] = {}
    for check in inspection.read_checks:
        sides.setdefault(check.measure, []).append(inspection.findings.tapes.get(check.label, 0))
    return {
        name: round(statistics.fmean(values), 2)
        for name, values in sides.items()
        if all(values) and name not in style.definitions
    }
