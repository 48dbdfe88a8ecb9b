"""Checks that keep a command from overwriting what it should not."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from softclust.errors import InputError, option


def check_outputs(outputs: Iterable[Path], inputs: Iterable[str], *, force: bool) -> None:
    """Refuse an output that is an input, or that exists when `force` is not given."""
    sources = []
    for name in inputs:
        with suppress(OSError, ValueError, AttributeError):  # Reading it will say what is wrong.
            sources.append(
                os.fstat(sys.stdin.fileno()) if name == "-" else Path(name).expanduser().stat()
            )
    existing = [path for path in outputs if path.exists()]
    for path in existing:
        if any(os.path.samestat(path.stat(), source) for source in sources):
            raise InputError(
                f"{path} is an input, and is never overwritten. Choose another output."
            )
        if not path.is_file():
            raise InputError(f"Cannot write {path}: it is not an ordinary file.")
    if existing and not force:
        raise InputError(f"{existing[0]} exists already. Use {option('force')} to replace it.")


def check_folder(folder: Path) -> None:
    """Refuse, before any work, a folder that cannot be made or written to."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"Cannot write into {folder}: {nearest} is a file, not a folder.")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"Cannot write into {folder}: permission denied.")
