"""Reads a size chart from a file as a factory gets it."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from hemlight.errors import HemlightError, naming
from hemlight.spec.chart import Chart, Limits, Row, decided
from hemlight.spec.increments import Increments
from hemlight.spec.layout import Entry, Recogniser, Table, find_table
from hemlight.spec.lengths import MM_PER_UNIT, Unit, does_not_apply
from hemlight.spec.limits import LimitReader
from hemlight.spec.names import Girth, Meaning, Names, read_names
from hemlight.spec.sheets import Sheet, plain, read_sheets


def read_chart(
    path: Path | str,
    measures: Iterable[str],
    unit: Unit | None = None,
    *,
    mapped: Mapping[str, str] | None = None,
    waived: Iterable[str] = (),
    sheet: str | None = None,
    increments: Increments | None = None,
    names: Names | None = None,
) -> Chart:
    """Read a CSV, XLSX, XLS or ODS chart for a garment type that has these `measures`.

    `unit`, `sheet` and `increments` settle what the file leaves open. `mapped` and `waived` are as
    in `decided`, and apply before the rows are checked. `names` replaces the table of usual
    names. What is ambiguous raises `HemlightError`, which names the cell.
    """
    if unit not in (None, *MM_PER_UNIT):
        raise HemlightError(f"the unit must be mm, cm or in, not {unit}")
    measures, names = tuple(measures), names or read_names()
    chosen = {plain(row).casefold() for row in mapped or ()}

    @functools.cache
    def recognises(text: str) -> bool:
        return text.casefold() in chosen or names.meaning(text, (), measures).measure is not None

    sheets = read_sheets(Path(path))
    with naming(path):
        sheet_name, table = _choose(sheets, sheet, recognises)
    with naming(f"{path}, sheet {sheet_name}" if sheet_name else path):
        if table.fault:
            raise table.fault
        reader = LimitReader(table, unit, increments)
        rows = decided(_rows(table, reader, names, measures), measures, mapped, waived)
        reader.bare_tolerances.check()
        spoken = max(reader.units_met, key=reader.units_met.__getitem__, default=unit or "mm")
        return Chart(rows, spoken, measures)


def _choose(
    sheets: Sequence[Sheet], wanted: str | None, recognises: Recogniser
) -> tuple[str, Table]:
    if wanted is None:
        candidates = [sheet for sheet in sheets if not sheet.hidden]
    else:
        candidates = [one for one in sheets if one.name.strip().lower() == wanted.strip().lower()]
        if not candidates:
            known = ", ".join(sheet.name for sheet in sheets) or "none with a name"
            raise HemlightError(f"there is no sheet {wanted}; the sheets are {known}")
    tables = {sheet.name: find_table(sheet, recognises) for sheet in candidates}
    found = [name for name, table in tables.items() if table.recognised]
    found = found or [name for name, table in tables.items() if table.entries]
    if not found:
        raise HemlightError(
            "no size chart was found: it needs a line of headings with the sizes, such as "
            "Measure, Tolerance, S, M, L, and under it a line for each measure"
        )
    if len(found) > 1:
        raise HemlightError(f"sheets {', '.join(found)} each hold a chart: choose with --sheet")
    return found[0], tables[found[0]]


def _rows(
    table: Table, reader: LimitReader, names: Names, measures: Sequence[str]
) -> tuple[Row, ...]:
    meanings = [
        names.meaning(one.name.cell.text, one.remarks, measures, one.section)
        for one in table.entries
    ]
    # A note about circumferences may be all that marks them, unless some row is marked itself.
    in_doubt = any(map(names.speaks_of_circumferences, table.notes)) and not any(
        meaning.girth == "round" and meaning.measure for meaning in meanings
    )
    is_halved = any(map(names.speaks_of_halves, table.notes))
    rows = []
    for entry, meaning in zip(table.entries, meanings, strict=True):
        try:
            written, fault = reader.limits(entry), None
        except HemlightError as error:
            written, fault = {}, str(error)
        cell = entry.name.cell
        may_be_round = in_doubt or names.speaks_of_circumferences(entry.section)
        rows.append(
            Row(
                name=cell.text
                or " ".join(entry.remarks)
                or f"the row with no name at {cell.address}",
                cell=cell.address,
                sizes=_sizes(entry),
                written=written,
                measure=meaning.measure,
                girth=_girth(meaning, written, may_be_round, is_halved),
                fault=fault,
            )
        )
    return _with_forgotten_sizes(rows, table.entries)


def _with_forgotten_sizes(rows: Sequence[Row], entries: Sequence[Entry]) -> tuple[Row, ...]:
    """A size that only some blocks of the chart have is an empty cell in the others' rows."""
    every = dict.fromkeys(size for row in rows for size in row.sizes)
    heard: defaultdict[str, set[str]] = defaultdict(set)
    for row, entry in zip(rows, entries, strict=True):
        heard[row.measure or row.name].update(entry.values)
    completed = []
    for row in rows:
        forgotten = [size for size in every if size not in heard[row.measure or row.name]]
        heard[row.measure or row.name].update(forgotten)
        completed.append(replace(row, sizes=(*row.sizes, *forgotten)))
    return tuple(completed)


def _sizes(entry: Entry) -> tuple[str, ...]:
    return tuple(
        size for size, field in entry.values.items() if not does_not_apply(field.cell.text)
    )


def _girth(
    meaning: Meaning, written: Mapping[str, Limits], may_be_round: bool, is_halved: bool
) -> Girth | None:
    """A row that says neither flat nor round is flat, unless it is too wide for that."""
    if meaning.girth == "round" and is_halved:
        return "unclear"
    if meaning.girth or not meaning.widest_flat_mm:
        return meaning.girth
    smallest_mm = min((limits.nominal_mm for limits in written.values()), default=0)
    return "unclear" if may_be_round or smallest_mm > meaning.widest_flat_mm else None
