"""Editing type.toml, keeping its comments and layout."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import tomlkit
from tomlkit.exceptions import TOMLKitError

from hemlight.errors import HemlightError
from hemlight.garment.types import Definition, GarmentType
from hemlight.spec.sheets import as_text
from hemlight.training.garment.dataset import TYPE_FILE, read_type
from hemlight.training.label.journal import Rewrite, content_of

_NAMING_POINTS, _NAMING_PARTS = ("between", "along", "at"), ("across", "down_to", "square_to")


class TypeFile:
    """`type` is None until the file has a name and three landmarks."""

    def __init__(self, folder: Path, known: Mapping[str, GarmentType]) -> None:
        self._path = folder / TYPE_FILE
        self._before = content_of(self._path)
        try:
            text = as_text(self._before or b"").removeprefix("\N{ZERO WIDTH NO-BREAK SPACE}")
            self._document: Any = tomlkit.parse(text)
        except (HemlightError, TOMLKitError) as error:
            raise HemlightError(f"{self._path}: {error}") from error
        listed = self._document.get("landmarks")
        is_begun = isinstance(listed, list) and len(listed) < 3 and "name" in self._document
        self.type = read_type(self._path, known) if self._document and not is_begun else None
        self.name: str | None = str(self._document["name"]) if self._document else None
        self.landmarks = list(self.type.landmarks if self.type else map(str, listed or ()))
        own = known.get(self.name or "")
        self.inherited = own if own and list(own.landmarks) == self.landmarks else None

    @property
    def own_measures(self) -> list[str]:
        return list(self._document.get("measures", ()))

    def rewritten(self) -> Rewrite:
        return Rewrite(self._path, self._before, tomlkit.dumps(self._document).encode())

    def set(self, key: str, value: str | Sequence[str]) -> None:
        self._document[key] = value

    def set_measure(self, name: str, definition: Definition) -> None:
        measures = self._document.setdefault("measures", tomlkit.table())
        if name not in measures:
            measures[name] = tomlkit.inline_table()
        entry, written = measures[name], msgspec.json.decode(msgspec.json.encode(definition))
        fields = {key: value for key, value in written.items() if value}
        for key in entry.keys() - fields.keys():
            del entry[key]
        entry.update({key: value for key, value in fields.items() if entry.get(key) != value})

    def remove_measure(self, name: str) -> None:
        self._check_own_measure(name, "removed")
        del self._document["measures"][name]

    def rename_measure(self, name: str, new: str) -> None:
        self._check_own_measure(name, "renamed")
        measures = self._document["measures"]
        measures[new] = measures.pop(name)

    def set_landmarks(self, landmarks: Sequence[str]) -> None:
        """Add or remove landmarks, unless a measure depends on what that would change."""
        self._check_own()
        if "parts" in self._document:
            raise HemlightError(
                f"{TYPE_FILE} names its own parts, so add or remove landmarks there"
            )
        if self.type:
            after = _bare(landmarks) if len(landmarks) >= 3 else None
            kept = {*after.points, *after.parts} if after else set()
            needs = {name: one.points + one.parts for name, one in self.type.measures.items()}
            for user, names in (needs | {"the way down": self.type.axis}).items():
                if lost := set(names) - kept:
                    raise HemlightError(
                        f"{user} depends on {min(lost)}: remove it first, and draw it again after"
                    )
        self._list_landmarks(landmarks)

    def rename_landmarks(self, renamed: Mapping[str, str]) -> None:
        """Rename them in the measures too, with the middles and parts that are named after them."""
        self._check_own()
        landmarks = [renamed.get(name, name) for name in self.landmarks]
        if before := self.type:
            after = _bare(landmarks)
            by_members = {tuple(members): name for name, members in reversed(after.points.items())}
            points = {name: by_members.get(tuple(of), name) for name, of in before.points.items()}
            parts = (
                {}
                if "parts" in self._document
                else dict(zip(before.parts, after.parts, strict=True))
            )
            tables = dict.fromkeys(_NAMING_POINTS, points) | dict.fromkeys(_NAMING_PARTS, parts)
            for name, one in before.measures.items():
                fields = {
                    field: tuple(table.get(word, word) for word in getattr(one, field))
                    for field, table in tables.items()
                }
                self.set_measure(name, msgspec.structs.replace(one, **fields))
            if before.axis:
                self.set("axis", [points[name] for name in before.axis])
        self._list_landmarks(landmarks)

    def _list_landmarks(self, landmarks: Sequence[str]) -> None:
        """Item by item, since a comment may stand beside each."""
        listed = self._document["landmarks"]
        if len(listed) > len(landmarks):
            for name in set(listed) - set(landmarks):
                listed.remove(name)
        for index, name in enumerate(landmarks):
            if len(listed) < len(landmarks) and name not in listed:
                listed.insert(index, name)
        for index, name in enumerate(landmarks):
            if listed[index] != name:
                listed[index] = name
        self.landmarks = list(landmarks)

    def _check_own_measure(self, name: str, done: str) -> None:
        if name not in self.own_measures:
            raise HemlightError(f"{name} comes with the model's {self.name}, and cannot be {done}")

    def _check_own(self) -> None:
        if self.inherited:
            raise HemlightError(
                f"the landmarks of {self.name} come with the model: for others, start a new type"
            )


def _bare(landmarks: Sequence[str]) -> GarmentType:
    try:
        return GarmentType("", tuple(landmarks))
    except ValueError as error:
        raise HemlightError(str(error)) from error
