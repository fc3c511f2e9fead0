"""Editing the landmarks on file, keeping each line and key that the edit is not about."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from hemlight.errors import HemlightError
from hemlight.spec.sheets import as_text
from hemlight.training.garment.dataset import LANDMARKS_FILE
from hemlight.training.garment.photo_names import PhotoNames
from hemlight.training.label.journal import Rewrite, content_of

UNFINISHED_FILE = "unfinished.jsonl"
"""Photos that lack some of the type's landmarks. Training reads only whole sets."""

Point = tuple[float, float]
Marks = dict[str, Point]


class _Row(msgspec.Struct):
    photo: str
    landmarks: Marks


class LandmarksFile:
    def __init__(self, folder: Path, names: PhotoNames) -> None:
        self._folder = folder
        self._before = {
            name: content_of(folder / name) for name in (UNFINISHED_FILE, LANDMARKS_FILE)
        }
        self._lines: list[tuple[Path, str, Marks]] = []
        self.marks: dict[Path, Marks] = {}
        for name, content in self._before.items():
            for number, line in enumerate(as_text(content or b"").splitlines(), 1):
                if not line.strip():
                    continue
                try:
                    row = msgspec.json.decode(line, type=_Row, strict=False)
                    photo = names.find(row.photo)
                    if not np.isfinite([*row.landmarks.values()]).all():
                        raise HemlightError("a landmark is not at a finite place")
                except (HemlightError, msgspec.DecodeError) as error:
                    raise HemlightError(f"{folder / name}, line {number}: {error}") from error
                self._lines.append((photo, line, row.landmarks))
                self.marks[photo] = row.landmarks

    def rewritten(self, changed: Mapping[Path, Marks], landmarks: Sequence[str]) -> list[Rewrite]:
        """The files with these photos' marks replaced, for a type that has these `landmarks`."""
        listed = {photo for photo, _, _ in self._lines}
        added = [
            (photo, json.dumps({"photo": photo.relative_to(self._folder).as_posix()}), marks)
            for photo, marks in changed.items()
            if photo not in listed
        ]
        texts = dict.fromkeys(self._before, "")
        for photo, line, saved in self._lines + added:
            marks = changed.get(photo, saved)
            if photo in changed:
                row: dict[str, Any] = json.loads(line)
                names = [name for name in dict.fromkeys([*landmarks, *marks]) if name in marks]
                row["landmarks"] = {name: [round(at, 2) for at in marks[name]] for name in names}
                line = json.dumps(row) if marks or len(row) > 2 else ""
            is_whole = marks.keys() == set(landmarks) and len(marks) >= 3
            texts[LANDMARKS_FILE if is_whole else UNFINISHED_FILE] += line and f"{line}\n"
        steps = [
            Rewrite(self._folder / name, self._before[name], text.encode() or None)
            for name, text in texts.items()
        ]
        # The file that gains lines goes first, so that a crash between the two loses none.
        return sorted(steps, key=lambda step: len(step.before or b"") - len(step.after or b""))
