"""Writing files so that a failure leaves the earlier ones whole."""

import os
import secrets
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import BinaryIO

from softclust.errors import InputError

Writer = Callable[[BinaryIO], object]


def write_atomically(writers: Mapping[Path, Writer]) -> None:
    """Write every file beside its place, and move them there only once all are complete."""
    staged: dict[Path, Path] = {}
    try:
        for path, write in writers.items():
            target = path.resolve()  # A link stays a link.
            if target.exists() and not target.is_file():
                raise InputError(f"Cannot write {path}: it is not an ordinary file.")
            staged[target] = target.with_name(f".softclust-{secrets.token_hex(6)}.tmp")
            with staged[target].open("xb") as file:
                if target.exists():
                    shutil.copymode(target, staged[target])
                write(file)
                file.flush()
                os.fsync(file.fileno())
        for path, temporary in staged.items():
            temporary.replace(path)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {(error.strerror or str(error)).lower()}."
        ) from None
    finally:
        for temporary in staged.values():
            if os.path.lexists(temporary):
                temporary.unlink()
