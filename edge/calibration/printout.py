"""A board as a PDF page at its exact size, with rules that show the printer's scale error."""

import io

import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont

from hemlight.calibration.board import MARKER_IDS, MARKER_MM, Board, marker_picture
from hemlight.errors import HemlightError

PAPERS_MM = {
    "a4": (297.0, 210.0),
    "a3": (420.0, 297.0),
    "a2": (594.0, 420.0),
    "letter": (279.4, 215.9),
    "tabloid": (431.8, 279.4),
}

_MARGINS_MM = (14.5, 17.5)
_PX_PER_MM = 20
_RULE_GAP_MM = 6  # the outer squares need white beside them
_LETTERING_MM = 2.8


def largest_square_mm(squares: tuple[int, int], paper: str) -> int:
    """The largest square, in whole millimetres, with which the board fits the paper."""
    room = zip(PAPERS_MM[paper], _MARGINS_MM, squares, strict=True)
    return int(min((side - 2 * margin) / count for side, margin, count in room))


def board_pdf(board: Board, paper: str, caption: str) -> bytes:
    return _pdf(board_page(board, paper, caption), "Hemlight calibration board")


def markers_pdf(paper: str) -> bytes:
    return _pdf(markers_page(paper), "Hemlight table markers")


def markers_page(paper: str) -> PIL.Image.Image:
    """The table's four markers, each in a line to cut along."""
    page = _blank(paper)
    for index, marker in enumerate(MARKER_IDS):
        tile = PIL.Image.fromarray(marker_picture(marker, MARKER_MM * _PX_PER_MM))
        left, top = (index % 2 + 1) * tile.width * 5 // 4, (index // 2 * 5 + 2) * tile.height // 4
        page.paste(tile, (left, top))
        box = (left, top, left + tile.width, top + tile.height)
        PIL.ImageDraw.Draw(page).rectangle(box, outline="black", width=2)
    caption = "Cut out, and fix one in each corner of the table, beside the mat."
    _write(page, (page.width // 2, 20 * _PX_PER_MM), caption)
    return page


def board_page(board: Board, paper: str, caption: str) -> PIL.Image.Image:
    """One landscape page. The rules are as long as the pattern's width and its height."""
    square_px = round(board.square_mm[0] * _PX_PER_MM)
    largest = largest_square_mm(board.squares, paper)
    if not 5 <= board.square_mm[0] <= largest:
        raise HemlightError(f"on {paper} paper this board's squares can be 5 to {largest} mm")
    pattern = PIL.Image.fromarray(board.picture(square_px))
    page = _blank(paper)
    left, top = (page.width - pattern.width) // 2, (page.height - pattern.height) // 2
    page.paste(pattern, (left, top))

    gap = _RULE_GAP_MM * _PX_PER_MM
    below, beside = _rule(pattern.width), _rule(pattern.height).rotate(-90, expand=True)
    page.paste(below, (left - gap, top + pattern.height + gap))
    page.paste(beside, (left - gap - beside.width, top - gap))
    _write(page, (page.width // 2, top - gap), caption)
    return page


def _blank(paper: str) -> PIL.Image.Image:
    width, height = (round(side * _PX_PER_MM) for side in PAPERS_MM[paper])
    return PIL.Image.new("1", (width, height), "white")


def _pdf(page: PIL.Image.Image, title: str) -> bytes:
    pdf = io.BytesIO()
    page.save(pdf, "PDF", resolution=25.4 * _PX_PER_MM, title=title)
    return pdf.getvalue()


def _rule(length_px: int) -> PIL.Image.Image:
    gap = _RULE_GAP_MM * _PX_PER_MM
    rule = PIL.Image.new("1", (length_px + 2 * gap, gap), "white")
    pen = PIL.ImageDraw.Draw(rule)
    pen.rectangle((gap, 0, gap + length_px, 3), "black")
    ticks = dict.fromkeys(range(0, length_px, 10 * _PX_PER_MM), gap // 4) | {0: gap, length_px: gap}
    for x, height in ticks.items():
        pen.rectangle((gap + x - 2, 0, gap + x + 1, height), "black")
    _write(rule, (rule.width // 2, gap), f"{length_px / _PX_PER_MM:g} mm between the long marks")
    return rule


def _write(page: PIL.Image.Image, bottom_middle: tuple[int, int], text: str) -> None:
    font = PIL.ImageFont.load_default(_LETTERING_MM * _PX_PER_MM)
    PIL.ImageDraw.Draw(page).text(bottom_middle, text, "black", font, anchor="md")
