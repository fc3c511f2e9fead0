"""The record of a box's updates, by which each is made whole or not at all, and can be undone."""

import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from hemlight.errors import HemlightError
from hemlight.files import read_file, remove_file, write_file
from hemlight.model.bundle import MAX_MEGABYTES, unpack
from hemlight.spec.style import FORMAT as STYLE_FORMAT
from hemlight.spec.style import Style
from hemlight.station.documents import parse_document, read_document, write_document
from hemlight.station.entries import timestamp
from hemlight.station.names import digest
from hemlight.station.site import Folder
from hemlight.station.updates.messages import UNDER_WAY, Event
from hemlight.station.updates.parcel import PULL_PREFIX

FORMAT = 1
PROBATION_GARMENTS = 10
MOST_STEPS, _MOST_EVENTS = 5, 20


class Step(msgspec.Struct):
    """One update that is still in force."""

    number: int
    before: str
    """The name of the update that it followed."""
    files: dict[str, str | None]
    """The `_gist` of each that it wrote, by its path in the data folder."""
    unproven: dict[str, int]
    """For each type that it changed, and for smoothness, the garments left of its probation."""
    misses: int = 0


class Page(msgspec.Struct):
    """What the ledger's file holds."""

    format: int = FORMAT
    in_service: str = ""
    sequences: dict[str, int] = {}
    """The highest that has been taken, by the signer's fingerprint."""
    steps: list[Step] = []
    guard: Event | None = None
    """If a box starts and finds this, it undoes the last step, and this is what happened."""
    events: list[Event] = []
    warning: str = ""

    def __post_init__(self) -> None:
        if self.guard and not self.steps:
            raise ValueError("it has a guard, and no step to undo")

    @property
    def unproven(self) -> dict[str, int]:
        return self.steps[-1].unproven if self.steps else {}


def read_page(folder: Folder) -> Page:
    return read_document(folder.ledger, Page, FORMAT) if folder.ledger.exists() else Page()


class Ledger:
    """For the box's own process. Others only `read_page`."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        try:
            self.page = read_page(folder)
        except HemlightError as error:
            self.page = Page(warning=f"The list of updates was begun again: {error}")

    def save(self) -> None:
        write_document(self._folder.ledger, self.page)

    def log(self, event: Event) -> None:
        """It takes the place of any earlier word on the same request."""
        others = [one for one in self.page.events if not one.ticket or one.ticket != event.ticket]
        self.page.events = [*others, msgspec.structs.replace(event, at=timestamp())][-_MOST_EVENTS:]
        self.save()

    def settle_leftovers(self) -> None:
        """Of requests that were under way when the box last stopped."""
        for event in [one for one in self.page.events if one.outcome in UNDER_WAY]:
            detail = "the box stopped before it was done: try again"
            self.log(Event("failed", detail, ticket=event.ticket))
        for copy in self._folder.updates.glob(f"{PULL_PREFIX}*"):
            shutil.rmtree(copy)
        if self.page.warning:  # which may be of a damaged ledger, that others cannot read
            self.save()

    def set_guard(self, guard: Event | None) -> None:
        if guard != self.page.guard:
            self.page.guard = guard
            self.save()

    def earlier(self, step: Step) -> Folder:
        """Holds the files that the step replaced."""
        return Folder(self._folder.updates / f"before-{step.number}")

    def switch(
        self, name: str, files: Mapping[Path, bytes], changed: Iterable[str], guard: Event
    ) -> None:
        """Write files in the data folder. The guard stays set, for the caller to lift."""
        page, root = self.page, self._folder.root
        gists = {
            path.relative_to(root).as_posix(): gist
            for path, content in files.items()
            if (gist := _gist(path, content)) != _gist(path)
        }
        if not gists:
            return
        unproven = page.unproven | dict.fromkeys(changed, PROBATION_GARMENTS)
        step = Step(
            page.steps[-1].number + 1 if page.steps else 1, page.in_service, gists, unproven
        )
        self._tidy()
        for relative in gists:
            _copy(root / relative, self.earlier(step).root / relative)
        page.steps, page.in_service, page.guard = [*page.steps, step][-MOST_STEPS:], name, guard
        self.save()
        for relative in gists:
            write_file(root / relative, files[root / relative])

    def undo(self) -> None:
        """Carry out the guard. If this is cut short, it can be done again from the start.

        A file that has since been changed on the box stays, as newer than both.
        """
        page = self.page
        if (event := page.guard) is None:
            return
        self.save()
        step = page.steps[-1]
        for relative, gist in step.files.items():
            if _gist(path := self._folder.root / relative) in (gist, None):
                _copy(self.earlier(step).root / relative, path)
        page.steps, page.in_service, page.guard = page.steps[:-1], step.before, None
        page.warning = f"The box went back: {event.detail}" if event.outcome == "returned" else ""
        self.log(event)

    def _tidy(self) -> None:
        """Before each step, so that none finds the copies of one that was undone."""
        wanted = {self.earlier(step).root for step in self.page.steps}
        for folder in set(self._folder.updates.glob("before-*")) - wanted:
            shutil.rmtree(folder)


def _copy(source: Path, target: Path) -> None:
    """Even the lack of a file."""
    if source.exists():
        write_file(target, read_file(source, MAX_MEGABYTES))
    else:
        remove_file(target)


def _gist(path: Path, content: bytes | None = None) -> str | None:
    """A digest of a bundle, or of a style less its release. None if it is not sound."""
    try:
        content = content or read_file(path, MAX_MEGABYTES)
        if path.suffix != ".json":
            unpack(content, path.name)
            return digest(content)
        style = parse_document(content, path, Style, STYLE_FORMAT)
    except HemlightError:
        return None
    return digest(msgspec.json.encode(msgspec.structs.replace(style, release=None), order="sorted"))
