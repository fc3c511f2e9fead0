"""From a bundle to what a box will take: with known samples of each model, and signed."""

from pathlib import Path

import msgspec
import numpy as np

from hemlight.errors import HemlightError
from hemlight.garment import model as garment
from hemlight.model import samples
from hemlight.model.bundle import Sections, pack, read_sections
from hemlight.model.signed import check_size, sign
from hemlight.simulator.cloth import Studio, make_cloth, wrinkle_heights
from hemlight.simulator.garments.laying import RANGES, lay_garment
from hemlight.smoothness import model as smoothness
from hemlight.station.styles import styles_in
from hemlight.station.updates.vetting import FORMATS
from hemlight.training.boxes.workstation import Workstation

_CLOTH_PX = 160


def signed_bundle(path: Path, workstation: Workstation) -> bytes:
    sections = sendable(path)
    formats = {part: FORMATS[part] for part in ("bundle", *sections)}
    signed = sign(pack(sections), path.name, workstation.next_sequence(), formats, workstation.key)
    check_size(len(signed))
    return signed


def sendable(path: Path) -> Sections:
    """The sections that a box has a use for. All are read, so that a mistake is found here."""
    sections = {name: one for name, one in read_sections(path).items() if name in FORMATS}
    known = sections.pop(samples.SECTION, {})
    if not sections:
        raise HemlightError(f"{path} holds no model and no style")
    styles_in(sections)
    garments = garment.read_model(path) if garment.SECTION in sections else None
    scale = smoothness.load_model(path) if smoothness.SECTION in sections else None
    pictures = _cloth(scale.settings.optics.elevation) if scale else {}
    for name in garments.types if garments else ():
        member = samples.outline_member(name)
        pictures[member] = known.get(member) or _simulated_outline(name)
    expected = msgspec.json.encode(samples.read_samples(pictures, garments, scale))
    return sections | {samples.SECTION: pictures | {samples.EXPECTED: expected}}


def _simulated_outline(type_name: str) -> bytes:
    """A taught type with no sample of its own gets a skirt, which a box must refuse as it does."""
    laid = lay_garment(type_name if type_name in RANGES else "skirt", np.random.default_rng(0), 0.3)
    return samples.silhouette(np.array(laid.cloth.exterior.coords))


def _cloth(elevation: float) -> dict[str, bytes]:
    rng, mm_per_px = np.random.default_rng(0), samples.CLOTH_MM_PER_PX
    heights = wrinkle_heights(3, "laundered", (_CLOTH_PX, _CLOTH_PX), mm_per_px, rng)
    lit = Studio(elevation).sweep(make_cloth(heights, mm_per_px, rng), rng, samples.LIGHTS)
    return {samples.light_member(angle): samples.as_png(one[..., 1]) for angle, one in lit.items()}
