"""A path in a bucket, with as much of `pathlib.Path`'s interface as Endorsum uses."""

import io
import mimetypes
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Any, BinaryIO, cast

import pyarrow as pa
from pyarrow import fs

from endorsum.storage.buckets import Bucket, connect, explained

ONE_REQUEST_BYTES = 5 * 2**20
Sizes = dict[str, int | None]  # by name; a folder has none


@dataclass(frozen=True)
class ObjectPath:
    bucket: Bucket
    key: str

    def __str__(self) -> str:
        return f"{self.bucket.scheme}://{self.address}"

    def __truediv__(self, name: str) -> "ObjectPath":
        return ObjectPath(self.bucket, f"{self.key}/{name}".strip("/"))

    @property
    def address(self) -> str:
        return f"{self.bucket.name}/{self.key}".rstrip("/")

    @property
    def name(self) -> str:
        return self.key.rpartition("/")[2]

    @property
    def parent(self) -> "ObjectPath":
        return ObjectPath(self.bucket, self.key.rpartition("/")[0])

    def resolve(self) -> "ObjectPath":
        return self

    def info(self) -> fs.FileInfo:
        with explained("read", self):
            return connect(self.bucket).get_file_info(self.address)

    def exists(self) -> bool:
        return self.info().type != fs.FileType.NotFound

    def is_file(self) -> bool:
        return self.info().type == fs.FileType.File

    def is_dir(self) -> bool:
        return self.info().type == fs.FileType.Directory

    def read_bytes(self) -> bytes:
        with explained("read", self), connect(self.bucket).open_input_file(self.address) as file:
            return file.read()

    @contextmanager
    def reading(self, read_ahead: int) -> Iterator[BinaryIO]:
        with explained("read", self):
            file = ObjectReader(connect(self.bucket).open_input_file(self.address))
        try:
            yield cast(BinaryIO, io.BufferedReader(file, read_ahead) if read_ahead else file)
        finally:
            with explained("read", self):
                if file.failure:
                    raise file.failure

    def put(self, content: bytes | pa.Buffer) -> None:
        """Closing publishes whatever was written, so Ctrl-C must not come between: it reaches the main thread only."""

        def upload() -> None:
            system = connect(self.bucket, one_request=len(content) < ONE_REQUEST_BYTES)
            metadata = {"Content-Type": mimetypes.guess_type(self.name)[0] or "application/octet-stream"}
            with system.open_output_stream(self.address, compression=None, metadata=metadata) as stream:
                stream.write(content)

        with explained("write to", self), ThreadPoolExecutor(1) as thread:
            thread.submit(upload).result()

    def unlink(self, missing_ok: bool = False) -> None:
        with suppress(*[FileNotFoundError] * missing_ok), explained("delete", self):
            connect(self.bucket).delete_file(self.address)

    def remove_tree(self) -> None:
        if self.is_dir():
            with suppress(FileNotFoundError), explained("delete", self):
                connect(self.bucket).delete_dir(self.address)

    def glob(self, pattern: str) -> Sizes:
        head, *rest = parts = PurePosixPath(pattern).parts
        if head == "**" or not rest:
            return {name: size for name, size in self.listing(head == "**").items() if fits(name.split("/"), parts)}
        folders = [name for name, size in self.glob(head).items() if size is None]
        return {f"{each}/{name}": size for each in folders for name, size in (self / each).glob("/".join(rest)).items()}

    def listing(self, recursive: bool) -> Sizes:
        with explained("list", self):
            found = connect(self.bucket).get_file_info(fs.FileSelector(self.address, True, recursive))
        return {each.path[len(self.address) :].strip("/"): each.size if each.is_file else None for each in found}


def fits(names: Sequence[str], patterns: Sequence[str]) -> bool:
    """As `glob.glob` has it: `**` is any number of folders, and only a dot matches a leading dot."""
    if not names or not patterns:
        return not names and all(pattern == "**" for pattern in patterns)
    is_shown = patterns[0].startswith(".") or not names[0].startswith(".")
    if patterns[0] == "**":
        return fits(names, patterns[1:]) or (is_shown and fits(names[1:], patterns))
    return is_shown and fnmatchcase(names[0], patterns[0]) and fits(names[1:], patterns[1:])


class ObjectReader(io.RawIOBase):
    """Remembers a failure, which a parser may have swallowed as damage to the file."""

    def __init__(self, file: pa.NativeFile) -> None:
        self.file = file
        self.failure: OSError | None = None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self.file.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        try:
            return self.file.readinto(buffer)
        except OSError as error:
            self.failure = OSError(str(error))
            raise
