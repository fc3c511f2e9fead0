"""What a supervisor may do. Each public method is an action of the screen, run by the loop."""

import contextlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from hemlight.errors import HemlightError
from hemlight.files import read_file
from hemlight.garment.reading import measure
from hemlight.garment.records import Measure
from hemlight.spec.lengths import MM_PER_UNIT, Unit
from hemlight.spec.style import Release, Style, chart_of_sample, typed_name
from hemlight.spec.trial import TRIAL_GARMENTS, Bias, find_bias
from hemlight.spec.verdict import Outcome
from hemlight.station.albums import Albums
from hemlight.station.desk import typed_amount
from hemlight.station.drafts import Draft, chart_files, drafted_chart, drafted_style
from hemlight.station.entries import Inspection, Overrule, timestamp
from hemlight.station.forecast import forecast
from hemlight.station.station import Station
from hemlight.station.updates.gate import status
from hemlight.station.updates.intake import on_sticks
from hemlight.station.updates.keys import Key, Keys, parse_key
from hemlight.station.updates.messages import STICK_KEY

_RECENT = 200


@dataclass(frozen=True)
class Office:
    _station: Station
    _supervisor: str

    def overview(self) -> dict[str, Any]:
        station = self._station
        station.styles.refresh()
        return {
            "lots": station.shift.records.lots(),
            "open_lot": station.shift.lot,
            "types": {
                name: station.models.measures_of(name) for name in station.models.garment.types
            },
            "files": chart_files(self._usb),
            "styles": [self._summary(style) for style in station.styles.by_name.values()],
        }

    def open_lot(self, name: str) -> None:
        self._station.shift.open_lot(typed_name(name, "a lot's name"))
        self._station.choose(None)

    def hold_lot(self, name: str, held: bool) -> None:
        """A held lot's pictures are the last to be deleted."""
        if name not in self._station.shift.records.lots():
            raise HemlightError(f"there is no lot {name}")
        self._station.shift.records.note_lot(name, held)

    def last_unknown_barcode(self) -> str:
        """So that a label can be scanned into a style instead of typed."""
        return self._station.unknown_barcode or ""

    def preview_style(self, draft: Draft) -> dict[str, Any]:
        """How the chart reads, and how much amber each measure will cause."""
        station, style = self._station, self._drafted(draft)
        return {
            "rows": style.chart.rows,
            "sizes": list(style.chart.sizes),
            "unchecked": style.binding_chart.unchecked,
            "forecast": forecast(style, station.models, station.shift.records.latest(_RECENT)),
        }

    def save_style(self, draft: Draft) -> None:
        self._save(self._drafted(draft))

    def style_from_sample(
        self, name: str, type: str, size: str, tolerance: str, unit: Unit = "mm"
    ) -> None:
        """Make a style of one size from the approved garment that lies on the table."""
        station, view = self._station, self._station.view
        if (name := typed_name(name, "a style's name")) in station.styles.by_name:
            raise HemlightError(f"there is already a style {name}")
        amount = typed_amount(tolerance)
        tolerance_mm = amount.value * MM_PER_UNIT[amount.unit or unit]
        with station.rig.frame() as frame:
            if not view.table.look(frame).trusted:
                raise HemlightError("uncover the table's markers")
            picture = frame.pixels.copy()
        model = station.models.garment
        sample = measure(
            picture, type, calibration=view.calibration, model=model, empty_table=view.empty
        )
        if sample.reasons:
            raise HemlightError(f"lay the sample again: {sample.reasons[0]}")
        chart = chart_of_sample(sample.measures, typed_name(size, "a size"), tolerance_mm, unit)
        self._save(Style(name=name, type=model.type_named(type), chart=chart, from_sample=True))

    def trial(self, style: str) -> dict[str, Bias]:
        """Each measure's bias so far, from the last taping of each garment."""
        station = self._station
        model = station.models.name_for(station.styles.named(style))
        taped: dict[str, dict[int, list[tuple[Measure, float]]]] = {}
        for inspection in station.shift.records.in_trial(style, model):
            for name, pairs in _taped_pairs(inspection).items():
                taped.setdefault(name, {})[inspection.garment] = pairs
        return {
            name: find_bias(list(garments.values()))
            for name, garments in taped.items()
            if len(garments) >= 2
        }

    def release(self, style: str) -> None:
        """Let a style light green, with its measures corrected by the trial."""
        chosen, trial = self._station.styles.named(style), self.trial(style)
        biases = {name: bias for name, bias in trial.items() if bias.garments >= TRIAL_GARMENTS}
        if wanting := sorted(chosen.binding_measures - biases.keys()):
            raise HemlightError(f"tape {TRIAL_GARMENTS} garments first, for {', '.join(wanting)}")
        release = Release(self._supervisor, self._station.models.name_for(chosen), biases)
        self._save(chosen.released(release))

    def withdraw(self, style: str) -> None:
        """Put a style back in trial."""
        self._save(msgspec.structs.replace(self._station.styles.named(style), release=None))

    def recall(self, number: int) -> list[Inspection]:
        """Every attempt at that inspection's garment."""
        records = self._station.shift.records
        return records.attempts_at(records.inspection(number).garment)

    def overrule(self, number: int, verdict: Outcome, reason: str) -> None:
        """Put another verdict beside the original. It lights no lamp."""
        station, records = self._station, self._station.shift.records
        overrule = Overrule(timestamp(), self._supervisor, verdict, typed_name(reason, "a reason"))
        records.overrule(records.inspection(number).number, overrule)
        if station.last and station.last[0].number == number:
            station.last, station.cycle.lamp = (records.inspection(number), station.last[1]), "off"

    def check_repeatability(self, start: bool) -> None:
        """The next layings are all of one garment, and count towards no yield."""
        if start and self._station.choice is None:
            raise HemlightError("choose the garment's style and size first")
        self._station.repeats = [] if start else None
        self._station.cycle.forget()

    def teach(self, name: str, sweeps: bool = False) -> None:
        """Keep a picture of each garment, or its sweep, until a style is chosen."""
        self._station.teaching.start(typed_name(name, "an album's name"), sweeps)

    def stop_teaching(self) -> None:
        self._station.teaching.stop()

    def albums(self) -> dict[str, Any]:
        teaching = self._station.teaching
        rakes = bool(self._station.settings.light.angles)
        return {"teaching": teaching.name, "rakes": rakes, "albums": teaching.ask(_contents)}

    def delete_album(self, album: str) -> None:
        self._station.teaching.ask(lambda albums: albums.delete(album))

    def updates(self) -> dict[str, Any]:
        folder = self._station.folder
        paired = Keys(folder).paired()
        offered = [key for name, key in self._keys_on_sticks().items() if name not in paired]
        return {"status": status(folder), "paired": list(paired.values()), "offered": offered}

    def go_back(self) -> None:
        """To the model and the styles from before the last update."""
        self._station.updates.go_back()

    def copy_to_stick(self) -> None:
        self._station.updates.copy_to_stick()

    def clear_warning(self) -> None:
        self._station.updates.clear_warning()

    def trust(self, fingerprint: str) -> None:
        """Pair with the workstation whose key is on a USB stick."""
        if (key := self._keys_on_sticks().get(fingerprint)) is None:
            raise HemlightError("that key is no longer on the USB stick")
        Keys(self._station.folder).add(key)
        self._station.updates.look_at_sticks_again()

    def distrust(self, fingerprint: str) -> None:
        Keys(self._station.folder).remove(fingerprint)

    def _keys_on_sticks(self) -> dict[str, Key]:
        keys = []
        for path in on_sticks(self._usb, STICK_KEY):
            with contextlib.suppress(HemlightError):
                keys.append(parse_key(read_file(path, 1).decode(errors="replace")))
        return {key.fingerprint: key for key in keys}

    @property
    def _usb(self) -> Path:
        return Path(self._station.settings.screen.usb)

    def _drafted(self, draft: Draft) -> Style:
        models = self._station.models
        draft = msgspec.structs.replace(draft, type=models.garment.type_named(draft.type))
        earlier = self._station.styles.by_name.get(draft.style_name)
        return drafted_style(draft, drafted_chart(draft, self._usb, earlier, models), earlier)

    def _save(self, style: Style) -> None:
        self._station.styles.save(style)
        self._station.renew_choice()

    def _summary(self, style: Style) -> dict[str, Any]:
        models = self._station.models
        release = style.type in models.garment.types and style.release_with(models.name_for(style))
        kept = ("name", "type", "advisory", "barcodes", "lowest_grade")
        return {
            "draft": {key: getattr(style, key) for key in kept},
            "released_by": release.supervisor if release else None,
        }


def _contents(albums: Albums) -> list[dict[str, Any]]:
    return [
        {"album": album, "count": len(albums.pages(album)), "megabytes": albums.size(album) / 1e6}
        for album in albums.covers()
    ]


def _taped_pairs(inspection: Inspection) -> dict[str, list[tuple[Measure, float]]]:
    pairs: dict[str, list[tuple[Measure, float]]] = {}
    for check in inspection.read_checks:
        if check.reading and (tape_mm := inspection.findings.tapes.get(check.label)):
            pairs.setdefault(check.measure, []).append((check.reading, tape_mm))
    return pairs
