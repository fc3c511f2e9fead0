"""What the page shows of a garment data set, and of one photo in it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from hemlight.arrays import Points
from hemlight.calibration.scale import Scale
from hemlight.errors import HemlightError, naming
from hemlight.garment.dimensions import Dimensions
from hemlight.garment.geometry import Tape
from hemlight.garment.landmarks import Layout
from hemlight.garment.reading import PIXELS
from hemlight.training.garment.examples import Example
from hemlight.training.garment.suspects import fault_of, misplaced, mistaped, unlike_the_rest
from hemlight.training.label.drawing import layout_of
from hemlight.training.label.garment_files import GarmentFiles
from hemlight.training.label.landmarks_file import Marks
from hemlight.training.label.proposals import Proposer, ring
from hemlight.training.label.shots import corners_of

_MOST_COMPARED = 200


def overview(files: GarmentFiles) -> dict[str, Any]:
    type_file = files.type_file
    columns = {} if files.has_workbook else files.tape_file().columns
    taped = [name for tape in files.tapes.values() for name in tape]
    return {
        "name": type_file.name,
        "landmarks": type_file.landmarks,
        "is_inherited": bool(type_file.inherited),
        "is_symmetric": bool(files.type and files.type.twins),
        "middles": {
            name: members
            for name, members in (files.type.points if files.type else {}).items()
            if len(members) > 1
        },
        "workbook": files.sheet.name if files.has_workbook else None,
        "measures": [
            {
                "name": name,
                "definition": files.measures.get(name),
                "is_removable": name in type_file.own_measures,
                "unit": columns[name][1] if name in columns else None,
            }
            for name in dict.fromkeys([*files.measures, *columns, *taped])
        ],
        "items": [
            {
                "name": name,
                "is_done": photo in files.labelled,
                "is_begun": bool(files.marks.get(photo)),
                "taped": len(files.tapes.get(photo, ())),
            }
            for name, photo in files.photos.items()
        ],
    }


class PhotoView:
    """A photo's landmarks, as saved or else as proposed, and what follows from them."""

    def __init__(
        self, files: GarmentFiles, photo: Path, proposer: Proposer, scale: Scale | None
    ) -> None:
        self._files, self._photo, self._scale = files, photo, scale or PIXELS
        self.has_scale, self.size = scale is not None, files.shot(photo).size
        with naming(photo.name):
            self._scale.check_frame(*self.size)
        self.outline = files.outline(photo)
        saved = files.marks.get(photo, {})
        self._strangers = saved.keys() - set(files.type_file.landmarks)
        self.marks: Marks = dict(saved)
        self._source = ""
        if files.type and not saved.keys() >= set(files.type.landmarks):
            self.marks = self._proposed(proposer) | saved
        self._example = None
        if files.type and self.outline:
            landmarks = self.to_mm(files.in_order(self.marks))
            self._example = Example.labelled(self.to_mm(self.outline.points), files.type, landmarks)

    def to_mm(self, points: Points) -> Points:
        return np.ascontiguousarray(self._scale.to_mm(points))

    def to_px(self, points: Points) -> list[Any]:
        return list(self._scale.to_px(points).round(2).tolist())

    def layout(self) -> Layout:
        if self._example is None:
            raise HemlightError("this needs three landmarks, on a photo whose outline was found")
        return layout_of(self._example)

    def shown(self) -> dict[str, Any]:
        files, outline = self._files, self.outline
        saved = files.marks.get(self._photo, {})
        return {
            "size": self.size,
            "outline": outline.points.round(2).tolist() if outline else [],
            "corners": corners_of(outline.points).round(2).tolist() if outline else [],
            "marks": self.marks,
            "proposed": [name for name in self.marks if name not in saved],
            "source": self._source,
            "tape_mm": files.tapes.get(self._photo, {}),
            "warnings": list(self._warnings()),
        } | (self._drawn() if self._example else {"parts": [], "lines": {}, "down": None})

    def _proposed(self, proposer: Proposer) -> Marks:
        files, garment_type = self._files, self._files.whole_type()
        proposal = self.outline and proposer.propose(
            garment_type, self.outline.points, len(files.labelled), files.examples
        )
        proposal = proposal or ring(len(garment_type.landmarks), self.size)
        self._source = proposal.source
        places = proposal.landmarks.round(2).tolist()
        return {name: (x, y) for name, (x, y) in zip(garment_type.landmarks, places, strict=True)}

    def _drawn(self) -> dict[str, Any]:
        layout = self.layout()
        lines: dict[str, list[Any]] = {}
        for (name, _), taped in Dimensions(layout).taped.items():
            if self.has_scale or not layout.type.measures[name].down_mm:
                lines.setdefault(name, []).append(self._line(taped.line))
        middle, step = complex(*layout.landmarks.mean(axis=0)), Tape(layout).down * layout.root_area
        has_way_down = layout.type.twins or layout.type.axis
        return {
            "parts": [self.to_px(edge) for edge in layout.parts],
            "lines": lines,
            "down": self._line([middle, middle + step / 6]) if has_way_down else None,
        }

    def _line(self, points: list[complex]) -> list[Any]:
        return self.to_px(np.array(points)[:, None].view(float))

    def _warnings(self) -> Iterator[str]:
        files, photo = self._files, self._photo
        if fault := fault_of(self.outline):
            yield f"Training will leave this photo out: {fault}"
        for name in sorted(self._strangers):
            yield f"The file gives this photo a landmark, {name}, that is not in the type"
        if self._example is None or photo not in files.labelled:
            return
        if problem := misplaced(self._example):
            yield problem
            return
        others = [points for one, points in files.labelled.items() if one != photo]
        compared = [files.labelled[photo], *others[:_MOST_COMPARED]]
        yield from (text for at, text in unlike_the_rest(files.whole_type(), compared) if at == 0)
        dimensions = Dimensions(self.layout())
        for name, tape_mm in files.tapes.get(photo, {}).items() if self.has_scale else ():
            try:
                list(mistaped(name, [dimensions], np.array([tape_mm])))
            except HemlightError as error:
                yield str(error)
