"""A piece's bytes, lines or text, decompressed within a limit."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import pyarrow as pa

from endorsum.errors import InputError
from endorsum.sources.pieces import Piece
from endorsum.storage import open_input

# News shrinks to between a third and a tenth.
FREE_EXPANSION_BYTES, MAX_EXPANSION = 256 * 2**20, 100
MAX_RECORD_CHARACTERS = 100_000_000
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, pa.ArrowException)
DECOMPRESSORS: dict[str | None, Callable[[Any], Any]] = {
    None: lambda stream: stream,
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda stream: pa.CompressedInputStream(stream, "zstd"),
}


class Damage(InputError):
    """Ends a file. What came before it is kept."""

    def __init__(self, cause: object) -> None:
        super().__init__(f"the file cannot be read from here on: {cause}")
        self.cause = cause


def most_bytes(size: int) -> int:
    return FREE_EXPANSION_BYTES + MAX_EXPANSION * size


class Bounded(io.RawIOBase):
    """A stream that may give `room` bytes more."""

    def __init__(self, stream: Any, room: float, excess: str) -> None:
        self.stream, self.room, self.excess = stream, room, excess

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = getattr(self.stream, "read1", self.stream.read)(len(buffer))
        except DAMAGE as error:
            raise Damage(error) from None
        self.room -= len(data)
        if self.room < 0:
            raise Damage(self.excess)
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def open_file(piece: Piece) -> Iterator[pa.NativeFile]:
    with ExitStack() as stack:
        try:
            if not piece.file.path.is_file():
                raise OSError("it is not a regular file")
            file = stack.enter_context(open_input(piece.file.path))
        except OSError as error:
            raise Damage(error) from None
        yield pa.PythonFile(file, "r")


@contextmanager
def open_bytes(piece: Piece) -> Iterator[Bounded]:
    with open_file(piece) as file:
        size = (piece.end or file.size()) - piece.start
        stream = DECOMPRESSORS[piece.file.compression](file.get_stream(piece.start, size))
        yield Bounded(stream, most_bytes(size), f"it expands to over {most_bytes(size):,} bytes")


@contextmanager
def open_text(piece: Piece, newline: str | None = None) -> Iterator[io.TextIOWrapper]:
    """Bytes that are not UTF-8 come as surrogates, for `check_utf8` to find in the record that has them."""
    with open_bytes(piece) as stream:
        yield io.TextIOWrapper(io.BufferedReader(stream), "utf-8-sig", "surrogateescape", newline)


def check_utf8(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"not UTF-8 at column {error.start + 1}; save the file as UTF-8") from None
    return text


def read_lines(piece: Piece, parse: Callable[[str, int], object]) -> Iterator[tuple[str, object]]:
    """The place of each line that is not blank, and its value or its fault."""
    number = piece.first_line
    try:
        with open_text(piece) as file:
            while line := file.readline(MAX_RECORD_CHARACTERS + 1):
                try:
                    if len(line) > MAX_RECORD_CHARACTERS:
                        raise InputError(f"the line is over {MAX_RECORD_CHARACTERS:,} characters")
                    if not line.isspace():
                        yield f"line {number}", parse(check_utf8(line), number)
                except InputError as error:
                    yield f"line {number}", error
                    while line and not line.endswith("\n"):
                        line = file.readline(2**20)
                number += 1
    except Damage as error:
        yield f"line {number}", error


def read_whole(piece: Piece, limit: int) -> bytes:
    with open_bytes(piece) as stream:
        return Bounded(stream, limit, f"it is over {limit:,} bytes").readall()
