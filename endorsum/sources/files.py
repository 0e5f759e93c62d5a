"""Finding the input files."""

import glob
from collections.abc import Callable
from pathlib import Path

from endorsum.errors import InputError
from endorsum.records import Rejection

SUFFIXES = tuple(name + packed for name in (".jsonl", ".ndjson", ".json") for packed in ("", ".gz"))


def find_files(pattern: str, is_output: Callable[[Path], bool]) -> tuple[list[Path], list[Rejection]]:
    """The files in a file, folder or glob, in order, and those passed over for their names.

    A file that is named, or that a glob matches, is read whatever its name.
    """
    path = Path(pattern).expanduser()
    matches = [path] if path.exists() else sorted(map(Path, glob.glob(str(path), recursive=True)))
    if not matches:
        raise InputError(f"{pattern}: no such file or folder")
    wanted: dict[Path, bool] = {}
    for match in matches:
        if match.is_dir():
            for file in sorted(Path(match, name) for name in glob.glob("**", root_dir=match, recursive=True)):
                wanted.setdefault(file.absolute(), file.name.lower().endswith(SUFFIXES))
        else:
            wanted[match.absolute()] = True
    files = [file for file in wanted if not file.is_dir() and not is_output(file)]
    reason = f"not read: its name does not end in {', '.join(SUFFIXES)}"
    return [file for file in files if wanted[file]], [Rejection(str(f), "", reason) for f in files if not wanted[f]]
