"""A board as a PDF page at its exact size, with rules that show the printer's scale error."""

import io

import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont

from hemlight.calibration.board import Board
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
    pdf = io.BytesIO()
    page = board_page(board, paper, caption)
    page.save(pdf, "PDF", resolution=25.4 * _PX_PER_MM, title="Hemlight calibration board")
    return pdf.getvalue()


def board_page(board: Board, paper: str, caption: str) -> PIL.Image.Image:
    """One landscape page. The rules are as long as the pattern's width and its height."""
    square_px = round(board.square_mm[0] * _PX_PER_MM)
    largest = largest_square_mm(board.squares, paper)
    if not 5 <= board.square_mm[0] <= largest:
        raise HemlightError(f"on {paper} paper this board's squares can be 5 to {largest} mm")
    pattern = PIL.Image.fromarray(board.picture(square_px))
    page_width, page_height = (round(side * _PX_PER_MM) for side in PAPERS_MM[paper])
    page = PIL.Image.new("1", (page_width, page_height), "white")
    left, top = (page.width - pattern.width) // 2, (page.height - pattern.height) // 2
    page.paste(pattern, (left, top))

    gap = _RULE_GAP_MM * _PX_PER_MM
    below, beside = _rule(pattern.width), _rule(pattern.height).rotate(-90, expand=True)
    page.paste(below, (left - gap, top + pattern.height + gap))
    page.paste(beside, (left - gap - beside.width, top - gap))
    _write(page, (page.width // 2, top - gap), caption)
    return page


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
