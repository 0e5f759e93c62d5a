"""Finding the input files, and telling their formats by their names."""

import glob
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from endorsum.errors import InputError
from endorsum.records import Rejection

COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
FORMATS = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".parquet": "parquet",
    ".csv": "csv",
    ".tsv": "csv",
    ".warc": "warc",
    ".wet": "warc",
    ".txt": "text",
    ".html": "html",
    ".htm": "html",
    ".src": "multi-news",
}


@dataclass(frozen=True)
class InputFile:
    """`name` is its path within INPUT."""

    path: Path
    name: str

    @property
    def compression(self) -> str | None:
        return suffix if (suffix := self.path.suffix.lower()) in COMPRESSIONS else None

    @property
    def format(self) -> str | None:
        suffixes = [each.lower() for each in self.path.suffixes[: -1 if self.compression else None]]
        kind = FORMATS.get(suffixes[-1]) if suffixes else None
        # Multi-News comes as test.src.cleaned and test.txt.src.tokenized.txt too.
        return "multi-news" if ".src" in suffixes and kind in (None, "text") else kind


def find_files(pattern: str, is_output: Callable[[Path, Path], bool]) -> tuple[list[InputFile], list[Rejection]]:
    """The files in a file, folder or glob, in order, and those passed over for their names.

    A file that is named, or that a glob matches, is read whatever its name. `is_output` gets a file and INPUT's folder.
    """
    path = Path(pattern).expanduser().absolute()
    if path.exists():
        root, matches = path if path.is_dir() else path.parent, [path]
    else:
        root = Path(*takewhile(lambda part: not glob.has_magic(part), path.parts))
        matches = [
            root / name for name in sorted(glob.glob(str(path.relative_to(root)), root_dir=root, recursive=True))
        ]
    if not matches:
        raise InputError(f"{pattern}: no such file or folder")
    is_named: dict[Path, bool] = {}
    for match in matches:
        if match.is_dir():
            for name in sorted(glob.glob("**", root_dir=match, recursive=True)):
                is_named.setdefault(match / name, False)
        else:
            is_named[match] = True
    files, skipped = [], []
    for each in is_named:
        if not each.is_dir() and not is_output(each, root):
            file = InputFile(each, each.relative_to(root).as_posix())
            if is_named[each] or file.format:
                files.append(file)
            else:
                skipped.append(Rejection(str(each), "", f"not read: its name does not end in {', '.join(FORMATS)}"))
    return files, skipped
