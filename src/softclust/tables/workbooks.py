"""One sheet of an Excel or OpenDocument workbook."""

import datetime
import io
import re
import zipfile
import zlib

import numpy as np
import pyarrow as pa
import python_calamine as calamine

from softclust.errors import InputError, option
from softclust.tables import limits
from softclust.tables.layout import HEAD_ROWS, find_layout
from softclust.tables.names import listed, quoted
from softclust.tables.numbers import Notation
from softclust.tables.options import ReadOptions
from softclust.tables.table import Table
from softclust.tables.tidying import tidy

ZIP_SIGNATURE = b"PK\x03\x04"
XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,10})"[^<>]*+(?<!/)>')
_DAMAGE = (calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)


def read_workbook(raw: bytes, source: str, options: ReadOptions) -> Table:
    """Read the sheet that the options name, or else the first visible one that holds a table."""
    try:
        if raw.startswith(ZIP_SIGNATURE):
            _check_archive(raw, source)
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(raw)) as workbook:
            sheet, notes = _choose_sheet(workbook, source, options.sheet)
            top, left = sheet.start or (0, 0)
            limits.check_sheet(source, top + sheet.height, left + sheet.width, len(raw))
            cells = sheet.to_python()
    except _DAMAGE as error:
        raise InputError(
            f"{source} cannot be opened as a workbook ({quoted(str(error))}). It is damaged, "
            "too large, protected by a password, or an archive that has to be unpacked first."
        ) from None

    notation = Notation.given(options.decimal, options.missing)
    first = max(top, options.skip_rows or 0)
    rows = [[_spell(cell, notation.decimal) for cell in row] for row in cells[first - top :]]
    lines = first + 1 + np.arange(len(rows))
    layout = find_layout(rows[:HEAD_ROWS], lines[:HEAD_ROWS].tolist(), source, options)
    start = layout.first_data_row
    columns = [pa.array(column[start:], pa.large_string()) for column in zip(*rows, strict=True)]
    grid = pa.table(columns, names=[str(i) for i in range(len(columns))])
    frame, lines, tidied = tidy(grid, lines[start:], layout, notation)
    return Table(frame, source, notation, notes=notes + tidied, lines=lines, line_word="row")


def _check_archive(raw: bytes, source: str) -> None:
    """Refuse what calamine could not hold: it allocates a sheet's whole rectangle of cells."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        limits.check_unpacked(source, sum(part.file_size for part in archive.infolist()), len(raw))
        for part in archive.infolist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", part.filename):
                places = _FILLED_CELL.findall(archive.read(part))
                n_rows = max((int(row) for _, row in places), default=0)
                n_columns = max(map(_column_number, {column for column, _ in places}), default=0)
                limits.check_sheet(source, n_rows, n_columns, len(raw))


def _column_number(letters: bytes) -> int:
    return int(sum((letter - ord("A") + 1) * 26**i for i, letter in enumerate(reversed(letters))))


def _choose_sheet(
    workbook: calamine.CalamineWorkbook, source: str, wanted: str | int | None
) -> tuple[calamine.CalamineSheet, list[str]]:
    """Return the sheet to read, and a note if there was a choice."""
    worksheets = [s for s in workbook.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in worksheets]
    choices = listed([quoted(name) for name in names])
    if wanted is not None:
        by_key = {str(position): name for position, name in enumerate(names, 1)}
        if isinstance(wanted, str):
            by_key |= {name.strip().casefold(): name for name in names}
        if (name := by_key.get(str(wanted).strip().casefold())) is None:
            raise InputError(f"{source} has no sheet {quoted(wanted)}. Its sheets are {choices}.")
        return workbook.get_sheet_by_name(name, load_merged_cells=False), []

    best = None
    for entry in sorted(worksheets, key=lambda s: s.visible != calamine.SheetVisibleEnum.Visible):
        sheet = workbook.get_sheet_by_name(entry.name, load_merged_cells=False)
        if best is None or sheet.height > best.height:
            best = sheet
        if sheet.height > 1 and sheet.width > 1:  # a cover sheet is a single column of remarks
            best = sheet
            break
    if best is None:
        raise InputError(f"{source} has no worksheet.")
    note = f"read sheet {quoted(best.name)} of {choices}; {option('sheet')} picks another"
    return best, [note] if len(names) > 1 else []


def _spell(cell: object, decimal: str) -> str:
    """Spell a cell as a text file would, so that both are read alike."""
    if isinstance(cell, float):
        is_whole = cell.is_integer() and abs(cell) < 1e15
        return str(int(cell)) if is_whole else repr(cell).replace(".", decimal)
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell)
