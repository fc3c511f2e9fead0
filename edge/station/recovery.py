"""Stopping at a fault, and finding out that it has gone."""

import contextlib
from dataclasses import replace

from hemlight.files import write_file
from hemlight.rig.faults import FaultError, Trouble, blamed_on
from hemlight.rig.rig import GuardError
from hemlight.station.entries import timestamp
from hemlight.station.records import DamagedError
from hemlight.station.salvage import salvage
from hemlight.station.station import Station, log

FIRST_REST_S, LONGEST_REST_S = 0.5, 4.0
"""The rest doubles with each try that fails, so a hiccup is short and a dead part is left alone."""
_SEEN_TO_END: tuple[Trouble, ...] = ("arm", "bumped", "dark", "light", "markers", "pedal")
"""Faults whose end shows in the next frame, with no need to rest and try again."""
_NAP_S = 0.1


class Recovery:
    def __init__(self, station: Station) -> None:
        self._station = station
        self._unproven: set[Trouble] = set()
        self._records_are_damaged = False
        self._rest_s = FIRST_REST_S

    def stop(self, fault: FaultError) -> None:
        station, earlier = self._station, self._station.state.fault
        # A fresh error, since the traceback's frames would hold on to the camera's buffers.
        kept = FaultError(fault.trouble, str(fault))
        if earlier is None or earlier.trouble != fault.trouble:
            log.error("fault (%s): %s", kept.trouble, kept)
            self._rest_s = FIRST_REST_S
        station.state = replace(station.state, signal="fault", fault=kept)
        station.cycle.lamp = "off"
        if station.last and station.last[0].lamp == "pass":
            station.last = None  # the garment may be swapped unseen
        self._unproven.add(fault.trouble)
        self._records_are_damaged |= isinstance(fault, DamagedError)
        with contextlib.suppress(FaultError):
            station.rig.show("fault")  # which replaces a dead keeper, whose pins may still be high
        if fault.trouble not in _SEEN_TO_END:
            station.retry_at = station.rig.clock.now() + self._rest_s
            self._rest_s = min(2 * self._rest_s, LONGEST_REST_S)

    def rests(self) -> bool:
        """Whether it is too soon for another try. If so, let a little time pass."""
        rig = self._station.rig
        if rig.clock.now() >= self._station.retry_at:
            return False
        rig.clock.sleep(_NAP_S)
        if "pins" not in self._unproven:
            rig.show("fault")
        return True

    def prove_repairs(self) -> None:
        """After a fault that watching the table cannot show, test the part that had it."""
        if "disk" in self._unproven:
            with blamed_on("disk"):
                self._prove_disk()
        if "strip" in self._unproven:
            try:
                self._station.rig.test_lights()
            except GuardError as error:
                raise FaultError("strip", "close the guard, so that it can be tested") from error
        if self._unproven & {"set_up", "model"}:
            self._station.reload("view", "models")
        self._unproven.clear()

    def _prove_disk(self) -> None:
        station = self._station
        station.reload("shift")
        if self._records_are_damaged:
            station.notices["records"] = salvage(station.folder)
            self._records_are_damaged, station.last = False, None
            station.cycle.forget()
            log.error("%s", station.notices["records"])
        station.pictures.recount()
        station.pictures.make_room(station.shift.records)
        station.shift.records.remember("tested", timestamp())
        write_file(station.folder.pictures / "tested", bytes(100_000))
