"""How far under and over its nominal value a measure may be."""

import re
from collections.abc import Sequence
from dataclasses import replace

from hemlight.spec.headings import Role, says_tolerance
from hemlight.spec.layout import Entry, Field
from hemlight.spec.lengths import (
    NUMBER,
    UNIT,
    Amount,
    amounts,
    read_amount,
    units_named,
    unreadable,
)
from hemlight.spec.sheets import Cell

Allowance = tuple[Amount, Field]

_NOTE = re.compile(rf"(?P<before>\D*?)(?P<amounts>[-+±/ ]*{NUMBER}(?:.*\d)? ?(?:{UNIT}|%)?)(\W.*)?")
_FOR_ALL = re.compile(
    rf"(?:(?:toleran\w+|tols?|note|all|general|overall|standard|allowed|allow|please|measure\w*"
    rf"|points|poms?|sizes|other|unless|otherwise|stated|for|on|of|in|is|are|a|the|have|{UNIT}) )*"
)


def noted_tolerance(notes: Sequence[str]) -> tuple[Amount, ...]:
    """One tolerance for the whole chart, from a note such as `Tolerance: ±1 cm`.

    There is none if any note gives one for something narrower, as `Chest tolerance 5 mm` does.
    """
    found = {
        _noted(sentence)
        for sentence in sentences(notes)
        if says_tolerance(sentence) and re.search(r"\d", sentence)
    }
    return found.pop() if len(found) == 1 else ()


def sentences(notes: Sequence[str]) -> list[str]:
    return [sentence for note in notes for sentence in re.split(r";|[.,] ", note.lower())]


def _noted(sentence: str) -> tuple[Amount, ...]:
    if not (match := _NOTE.fullmatch(sentence)):
        return ()
    around = f"{match['before']} {match[3] or ''}"
    if not _FOR_ALL.fullmatch("".join(f"{word} " for word in re.findall(r"\w+", around))):
        return ()
    unit = min(units_named(around), default=None)
    found = amounts(match["amounts"].strip().removeprefix("- "))
    if {one.sign for one in found} not in ({""}, {"±"}, {"+", "-"}):
        return ()
    return found if any(one.unit for one in found) else tuple(replace(a, unit=unit) for a in found)


def allowances(entry: Entry, value: Field, noted: Sequence[Amount]) -> tuple[Allowance, Allowance]:
    """What is allowed under and over one of an entry's values."""
    if own := amounts(value.cell.text)[1:]:
        return _both_ways(value, own)
    minus, plus = entry.fields.get(Role.MINUS), entry.fields.get(Role.PLUS)
    if minus and plus:
        return _one_way(minus, "-"), _one_way(plus, "+")
    if half := minus or plus:
        raise half.cell.error("is a tolerance one way only: give the other way too, if only as 0")
    if field := entry.fields.get(Role.TOLERANCE):
        return _both_ways(field, amounts(field.cell.text))
    if noted:
        return _both_ways(value, noted)
    raise entry.name.cell.error(
        "has no tolerance: give a column headed Tolerance, or a line with only Tolerance ±1 cm"
    )


def _one_way(field: Field, sign: str) -> Allowance:
    amount = read_amount(field.cell)
    if amount.sign not in ("", sign) and amount.magnitude:
        raise field.cell.error(f"has the wrong sign for the column {field.heading}")
    return _allowance(amount, field)


def _both_ways(field: Field, found: Sequence[Amount]) -> tuple[Allowance, Allowance]:
    if not found:
        raise unreadable(field.cell)
    under, over = (_signed(field.cell, found, sign) for sign in "-+")
    unit = under.unit or over.unit  # as in +2/-1 cm
    percent = under.percent or over.percent
    under, over = (replace(one, unit=one.unit or unit, percent=percent) for one in (under, over))
    return _allowance(under, field), _allowance(over, field)


def _signed(cell: Cell, found: Sequence[Amount], sign: str) -> Amount:
    for amount in found:
        both = len(found) == 1 and amount.sign in ("", "±")
        if both or amount.sign == sign or (amount.sign, amount.magnitude) == ("", 0):
            return amount
    raise cell.error("is not a tolerance both ways, such as ±1 or +1/-0.5")


def _allowance(amount: Amount, field: Field) -> Allowance:
    if amount.percent:
        return amount, field
    is_percent = "%" in field.heading
    # A workbook holds 3% as 0.03, which is finer than any tape in any unit.
    if 0 < amount.magnitude < (0.2 if is_percent else 0.06):
        raise field.cell.error("could be a share or a percentage: write it as text, such as 3%")
    return replace(amount, percent=is_percent), field
