"""A first pass over a file's bytes: their digest, and where the file can be cut for several tasks to read."""

import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256

from endorsum.errors import InputError
from endorsum.sources.files import InputFile
from endorsum.storage import Location, Stamp, open_input, stamp_of

PIECE_BYTES = 32 * 2**20
GZIP_START = b"\x1f\x8b\x08"


@dataclass(frozen=True)
class Piece:
    """Whole records of a file: its bytes from `start` to `end`, or to its own end."""

    file: InputFile
    start: int = 0
    end: int | None = None
    first_line: int = 1
    stamp: Stamp = None

    @property
    def size(self) -> int:
        return (self.end or (self.stamp[0] if self.stamp else 0)) - self.start

    def check_unchanged(self) -> None:
        if stamp_of(self.file.path) != self.stamp:
            raise InputError(f"{self.file.path} changed while it was being read; run again once it is complete")


@dataclass(frozen=True)
class Survey:
    digest: str
    pieces: list[Piece]


def survey_file(file: InputFile) -> Survey:
    stamp, content = stamp_of(file.path), sha256(os.fsencode(file.name) + b"\0")
    if file.size and not stamp:
        raise InputError(f"{file.path} is gone, or some node of the cluster cannot see it")
    cuts, offset, line = [(0, 1)], 0, 1
    find_cut = {("jsonl", None): line_start, ("warc", ".gz"): warc_member_start}.get(
        (file.format or "", file.compression)
    )
    for block in blocks(file.path):
        content.update(block)
        if find_cut and offset and (cut := find_cut(block)) is not None:
            cuts.append((offset + cut, line + block.count(b"\n", 0, cut)))
        offset += len(block)
        line += block.count(b"\n") if find_cut is line_start else 0
    ends = [start for start, _ in cuts[1:]]
    pieces = [Piece(file, start, end, line, stamp) for (start, line), end in zip(cuts, [*ends, None], strict=True)]
    return Survey(content.hexdigest(), pieces)


def blocks(path: Location) -> Iterator[bytes]:
    """What cannot be read is reported when its records are."""
    with suppress(OSError):
        if path.is_file():
            with open_input(path) as file:
                yield from iter(lambda: file.read(PIECE_BYTES), b"")


def line_start(block: bytes) -> int | None:
    return block.find(b"\n") + 1 or None


def warc_member_start(block: bytes) -> int | None:
    return next(warc_member_starts(block), None)


def warc_member_starts(block: bytes) -> Iterator[int]:
    """Crawlers compress each record on its own, so reading can start at any of them."""
    at = -1
    while (at := block.find(GZIP_START, at + 1)) >= 0:
        with suppress(zlib.error):
            if zlib.decompressobj(wbits=31).decompress(block[at : at + 2048], 8).startswith(b"WARC/1."):
                yield at
