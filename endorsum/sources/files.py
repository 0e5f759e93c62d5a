"""Finding the input files, and telling their formats by their names."""

import glob
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath

from endorsum.errors import InputError
from endorsum.records import Rejection
from endorsum.storage import Location, locate, matching, stamp_of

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

    path: Location
    name: str
    size: int = 0

    @property
    def compression(self) -> str | None:
        return suffix if (suffix := PurePosixPath(self.path.name).suffix.lower()) in COMPRESSIONS else None

    @property
    def format(self) -> str | None:
        suffixes = [each.lower() for each in PurePosixPath(self.path.name).suffixes[: -1 if self.compression else None]]
        kind = FORMATS.get(suffixes[-1]) if suffixes else None
        # Multi-News comes as test.src.cleaned and test.txt.src.tokenized.txt too.
        return "multi-news" if ".src" in suffixes and kind in (None, "text") else kind


def find_files(pattern: str, is_output: Callable[[Location, str], bool]) -> tuple[list[InputFile], list[Rejection]]:
    """The files in a file, folder or glob, in order, and those passed over for their names.

    A file that is named, or that a glob matches, is read whatever its name. `is_output` gets INPUT's folder and a name.
    """
    root, matches = expand(locate(pattern))
    if not matches:
        raise InputError(f"{pattern}: no such file or folder")
    sizes: dict[str, int | None] = {}
    for match, size in matches.items():
        inside = matching(root / match, "**") if size is None else {"": size}
        sizes |= {f"{match}/{name}".strip("/"): size for name, size in inside.items()}
    files, skipped = [], []
    for name, size in sizes.items():
        if size is not None and not is_output(root, name):
            file = InputFile(root / name, name, size)
            if name in matches or file.format:
                files.append(file)
            else:
                reason = f"not read: its name does not end in {', '.join(FORMATS)}"
                skipped.append(Rejection(str(file.path), "", reason))
    return files, skipped


def expand(path: Location) -> tuple[Location, dict[str, int | None]]:
    """INPUT's folder, and the size of each thing that INPUT names in it. A folder has none."""
    if path.is_dir():
        return path, {"": None}
    if stamp := stamp_of(path):
        return path.parent, {path.name: stamp[0]}
    root, parts = path, list[str]()
    while glob.has_magic(str(root)):
        root, parts = root.parent, [root.name, *parts]
    return root, matching(root, "/".join(parts)) if parts else {}
