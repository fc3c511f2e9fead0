"""The state of the work, which outlives the process: the lot, the operator, the shift's check."""

import contextlib
import datetime
from collections import Counter, deque

from hemlight.rig.clock import Clock
from hemlight.station.entries import Inspection, ShiftCheck, timestamp
from hemlight.station.pictures import last_pictured
from hemlight.station.records import Records
from hemlight.station.settings import Template
from hemlight.station.site import Folder

RUN_OF_AMBERS, RUN_LENGTH = 3, 5


class Shift:
    def __init__(self, folder: Folder, template: Template, clock: Clock) -> None:
        self._template, self._clock, self._boot = template, clock, clock.boot
        self._database = folder.records
        self.records = Records(folder.records)
        if not self.records.last_number and (last := last_pictured(folder.pictures)):
            self.records.skip_past(last)
        self.lot, self.operator = self.records.recall("lot"), self.records.recall("operator")
        self.check = next(iter(self.records.shift_checks(1)), None)
        self.counts = self.records.counts_after(self.check.after if self.check else 0)
        self._check_wanted = bool(self.records.recall("check_wanted"))
        self._recent: deque[Inspection] = deque(maxlen=RUN_LENGTH)

    def open_lot(self, name: str) -> None:
        self.records.note_lot(name, self.records.lots().get(name, False))
        self.records.remember("lot", name)
        self.lot = name

    def sign_in(self, operator: str) -> None:
        self.records.remember("operator", operator)
        self.operator = operator

    def record(self, inspection: Inspection) -> Inspection:
        inspection = self.records.add(inspection)
        # SQLite writes on happily to a file that has been deleted or replaced.
        with contextlib.closing(Records(self._database, read_only=True)) as anew:
            anew.inspection(inspection.number)
        if inspection.purpose == "production" and not inspection.findings.tapes:
            self._recent.append(inspection)
            if inspection.first is None:
                self.counts[inspection.ruling.verdict] += 1
        return inspection

    def cause_of_ambers(self, style: str) -> str | None:
        """The commonest cause, while there is a run of them."""
        ambers = [
            one for one in self._recent if (one.terms.style, one.verdict) == (style, "recheck")
        ]
        causes = Counter(cause for one in ambers for cause in one.ruling.causes)
        return causes.most_common(1)[0][0] if len(ambers) >= RUN_OF_AMBERS else None

    def ask_for_check(self) -> None:
        self._check_wanted = True
        self.records.remember("check_wanted", "yes")

    def check_is_due(self, calibration: str) -> bool:
        check = self.check
        if self._check_wanted or not (check and check.passed and check.calibration == calibration):
            return True
        if check.boot == self._boot:  # then a jump of the date changes nothing
            age_s = self._clock.now() - check.uptime_s
        else:
            then, now = map(datetime.datetime.fromisoformat, (check.at, timestamp()))
            age_s = (now - then).total_seconds()
        return abs(age_s) > 3600 * self._template.every_hours

    def log_check(self, calibration: str, errors_mm: list[float]) -> None:
        passed = max(map(abs, errors_mm)) <= self._template.tolerance_mm
        when = timestamp(), self._boot, self._clock.now()
        check = ShiftCheck(*when, self.operator, calibration, errors_mm, passed)
        self.check = self.records.add_shift_check(check)
        self._check_wanted, self.counts = False, Counter()
        self._recent.clear()
        self.records.remember("check_wanted", "")
