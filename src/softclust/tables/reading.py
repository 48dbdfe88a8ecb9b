"""Read a table from a file, standard input, a data frame or an array."""

import codecs
import gzip
import io
import os
import re
import sys
import zlib
from pathlib import Path

import charset_normalizer

from softclust.errors import InputError, option
from softclust.tables import limits
from softclust.tables.delimited import read_delimited
from softclust.tables.frames import PARQUET_SIGNATURE, read_frame, read_parquet
from softclust.tables.options import ReadOptions
from softclust.tables.table import Table
from softclust.tables.workbooks import XLS_SIGNATURE, ZIP_SIGNATURE, read_workbook

_GZIP_SIGNATURE = b"\x1f\x8b"
_OTHER_FORMAT = re.compile(rb'(?i)\s*(?:\[?\s*\{\s*"|<\?xml|<!doctype|<html|<table|%PDF)')
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x19]")
_FORMATS = "CSV, TSV, Excel, OpenDocument or Parquet"
_DECIDE_ALL = ReadOptions()


def read_table(data: object, options: ReadOptions = _DECIDE_ALL) -> Table:
    """Read a table, deciding its format and layout from its content.

    Parameters
    ----------
    data : str, path-like, DataFrame or ndarray
        The path of a CSV, TSV, Excel, OpenDocument or Parquet file, which may be packed with gzip;
        "-" for standard input; a pandas or polars frame; or a 2-D array. It is never changed.
    options : ReadOptions
        What is known about the layout.

    Returns
    -------
    Table

    Raises
    ------
    InputError
        If the data cannot be read, or could be read in two ways.
    """
    if not isinstance(data, str | os.PathLike):
        return read_frame(data, options)
    raw, source = _read_bytes(data)
    if raw.startswith(_GZIP_SIGNATURE):
        raw = _gunzip(raw, source)
    # A header may start with the letters PAR1, but no text goes on with a control character.
    if raw.startswith(PARQUET_SIGNATURE) and (
        raw.endswith(PARQUET_SIGNATURE) or b"\x15" in raw[:5]
    ):
        return read_parquet(raw, source, options)
    if raw.startswith((ZIP_SIGNATURE, XLS_SIGNATURE)):
        return read_workbook(raw, source, options)
    return read_delimited(_to_utf8(raw, source, options.encoding), source, options)


def _read_bytes(path: str | os.PathLike[str]) -> tuple[bytes, str]:
    """Return the content of a file or of standard input, and its name for messages."""
    if path == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("Nothing is piped to standard input. Pipe a table, or name a file.")
        return sys.stdin.buffer.read(), "Standard input"
    name = os.fsdecode(path)
    source = name if name.isprintable() and 0 < len(name) < 300 else repr(name[:100])
    try:
        return Path(name).expanduser().read_bytes(), source
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or "This is not a valid path"
        hint = " Addresses are not fetched: download the file first." if "://" in name else ""
        raise InputError(f"Cannot read {source}: {reason.lower()}.{hint}") from None


def _gunzip(raw: bytes, source: str) -> bytes:
    unpacked = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(raw)) as file:
            while block := file.read(2**22):
                unpacked.write(block)
                limits.check_unpacked(source, unpacked.tell(), len(raw))
    except (OSError, EOFError, zlib.error):
        raise InputError(f"{source} is a damaged or incomplete gzip file.") from None
    return unpacked.getvalue()


def _to_utf8(raw: bytes, source: str, encoding: str | None) -> bytes:
    """Return the text of a file in UTF-8, which Arrow reads, without a byte-order mark."""
    advice = f"Name its encoding with {option('encoding')}, or save it as {_FORMATS}."
    if encoding is None:
        matches = charset_normalizer.from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"])
        # Not best(), which takes UTF-8 with a few minus signs or Chinese words for Windows-1252.
        match = max(matches, key=lambda match: match.encoding == "utf_8", default=None)
        if match is None:
            raise InputError(f"{source} is not text in UTF-8, UTF-16 or Windows-1252. {advice}")
        text = raw if match.encoding == "utf_8" else str(match).encode()
    else:
        try:
            text = raw.decode(encoding).encode()
        except UnicodeError:
            raise InputError(f"{source} is not text in {encoding!r}. {advice}") from None
    text = text.removeprefix(codecs.BOM_UTF8)
    start = text[:4096]
    if 10 * len(_CONTROL.findall(start)) > len(start):
        raise InputError(f"{source} holds binary data, not text. {advice}")
    if _OTHER_FORMAT.match(start):
        raise InputError(f"{source} holds JSON, HTML, XML or PDF. Save it as {_FORMATS}.")
    return text
