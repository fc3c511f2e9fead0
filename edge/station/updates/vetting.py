"""All that is checked of an update, in a child process: the box itself parses only what passed."""

import contextlib
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import msgspec

from hemlight.errors import HemlightError
from hemlight.files import write_file
from hemlight.garment import model as garment
from hemlight.model import bundle, samples
from hemlight.model.bundle import Refusal, RefusedError
from hemlight.model.signed import Manifest, Signed, verify
from hemlight.smoothness import Optics
from hemlight.smoothness import model as smoothness
from hemlight.spec.ruling import SMOOTHNESS
from hemlight.spec.style import FORMAT as STYLE_FORMAT
from hemlight.spec.style import Style
from hemlight.station import styles
from hemlight.station.models import Models
from hemlight.station.site import Folder
from hemlight.station.updates.keys import Keys

FORMATS = {
    "bundle": bundle.FORMAT,
    garment.SECTION: garment.FORMAT,
    smoothness.SECTION: smoothness.FORMAT,
    styles.SECTION: STYLE_FORMAT,
    samples.SECTION: samples.FORMAT,
}


class Case(msgspec.Struct, frozen=True):
    """What the child is told."""

    update: str
    data: str
    sequences: dict[str, int]
    optics: Optics | None
    """None on a box with no raking light."""


class Passed(msgspec.Struct, frozen=True, tag=True):
    signer: str
    manifest: Manifest
    models: dict[str, bytes]
    """A bundle for each of the box's model files that it replaces, by the file's name."""
    styles: list[Style]
    changed: list[str]
    """The types that would measure otherwise than they do now, and smoothness if it would."""


class Refused(msgspec.Struct, frozen=True, tag=True):
    refusal: Refusal
    detail: str


def vet(case: Case) -> Passed | Refused:
    folder = Folder(Path(case.data))
    try:
        signed = verify(Path(case.update), Keys(folder).paired())
        _check_manifest(signed, case.sequences.get(signed.signer, 0))
        with tempfile.TemporaryDirectory() as scratch:
            return _rehearse(signed, folder, Folder(Path(scratch)), case.optics)
    except RefusedError as error:
        return Refused(error.refusal, str(error))
    except (HemlightError, OSError) as error:
        return Refused("damaged", str(error))


def _check_manifest(signed: Signed, highest: int) -> None:
    name, sequence = signed.manifest.name, signed.manifest.sequence
    if sequence == highest:
        raise RefusedError("older", f"this box has taken {name} before: sign it again to repeat it")
    if sequence < highest:
        raise RefusedError("older", f"this box has taken a later update than {name}")
    for part, version in signed.manifest.formats.items():
        if FORMATS.get(part) != version:
            raise RefusedError(
                "incompatible",
                f"it has {part} format {version}, which this box's Hemlight does not read",
            )


def _rehearse(signed: Signed, folder: Folder, stage: Folder, optics: Optics | None) -> Passed:
    """Lay the models out on `stage` as the box would have them, and try them there."""
    sections, files = bundle.unpack(signed.bundle, "it"), {}
    for section, path in stage.model_files.items():
        if section in sections:
            files[path.name] = bundle.pack({section: sections[section]})
            write_file(path, files[path.name])
        elif (own := folder.model_files[section]).exists():
            path.symlink_to(own.resolve())
    new, old = Models(stage), None
    with contextlib.suppress(HemlightError):  # then this update may be the cure
        old = Models(folder)

    brought = styles.styles_in(sections)
    has_garment, has_smoothness = (section in sections for section in stage.model_files)
    try:
        _check_styles(brought, styles.Styles(folder.styles), new, old)
    except HemlightError as error:
        raise RefusedError("incompatible", str(error)) from error
    if has_smoothness and optics and (theirs := new.smoothness.settings.optics) != optics:
        raise RefusedError(
            "incompatible",
            f"its smoothness scale is for a light at {theirs.elevation:g} degrees and a "
            f"{theirs.tone} tone, and this box has {optics.elevation:g} and {optics.tone}",
        )
    if samples.SECTION not in sections:
        raise RefusedError("failed_samples", "it has no known samples")
    samples.check_samples(
        sections[samples.SECTION],
        new.garment if has_garment else None,
        new.smoothness if has_smoothness else None,
    )
    changed = sorted(name for name, _ in _names(new) - _names(old))
    return Passed(signed.signer, signed.manifest, files, brought, changed)


def _check_styles(
    brought: Iterable[Style], own: styles.Styles, new: Models, old: Models | None
) -> None:
    """A style of the box's that already cannot be measured is not held against the update."""
    merged = {style.name: style for style in own.merged(brought)}
    for style in (own.by_name | merged).values():
        if style.name in merged or (old and old.can_measure(style)):
            new.check_style(style)


def _names(models: Models | None) -> set[tuple[str, str]]:
    return {*models.type_names.items(), (SMOOTHNESS, models.smoothness_name)} if models else set()


if __name__ == "__main__":
    with contextlib.suppress(OSError):
        # If memory runs out, let the kernel end this and not the box.
        Path("/proc/self/oom_score_adj").write_text("1000")
    sys.stdout.buffer.write(msgspec.json.encode(vet(msgspec.json.decode(sys.argv[1], type=Case))))
