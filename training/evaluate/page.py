"""A report as one HTML file, and the pictures that go in it."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from numpy.typing import ArrayLike

from hemlight.arrays import Image
from hemlight.station.pictures import as_jpeg, shrunk

MOST_WORST = 6
_PICTURE_PX = 720
_BLUE, _RED = np.array([23, 99, 198]), np.array([194, 31, 31])


@dataclass(frozen=True)
class Report:
    page: str
    summary: list[str]
    """For the terminal."""
    figures: dict[str, Any]
    """For `--json`."""


@dataclass(frozen=True)
class Heatmap:
    columns: Sequence[str]
    rows: list[tuple[str, list[tuple[str, str, bool]]]]
    """Each row's name and cells: the text, the colour, and whether that is dark."""
    largest: float


def heatmap(
    values: ArrayLike, rows: Sequence[str], columns: Sequence[str], *, by_row: bool = False
) -> Heatmap:
    """Blue above 0 and red below. `by_row` is for counts, which are shaded as shares of a row."""
    table = np.asarray(values, float)
    largest = float(np.abs(table).max(initial=0))
    shares = table / np.maximum(table.sum(axis=1, keepdims=True) if by_row else largest, 1e-12)
    strengths = np.sqrt(np.abs(shares))  # so that the few that are astray still show

    def cell(value: float, strength: float) -> tuple[str, str, bool]:
        colour = 255 + strength * ((_BLUE if value > 0 else _RED) - 255)
        text = f"{value:.0f}" if by_row else f"{value:.2g}"
        return text if value else "", f"#{colour.astype(np.uint8).tobytes().hex()}", strength > 0.65

    cells = [list(map(cell, *row)) for row in zip(table, strengths, strict=True)]
    return Heatmap(columns, list(zip(rows, cells, strict=True)), largest)


def embedded(picture: Image) -> str:
    content = base64.b64encode(as_jpeg(shrunk(picture, _PICTURE_PX)))
    return f"data:image/jpeg;base64,{content.decode()}"


def render(template: str, **values: object) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "words": lambda name: name.replace("_", " "),
        "percent": lambda share: f"{100 * share:.1f}",
        "tenths": lambda number: "-" if number is None else f"{number:.1f}",
    }
    return templates.get_template(template).render(values)
