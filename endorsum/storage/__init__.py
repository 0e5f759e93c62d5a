"""Files on a disk or in a bucket, behind one interface."""

import glob
import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

import pyarrow as pa

from endorsum.errors import StorageError
from endorsum.storage.buckets import check_bucket, parse_uri
from endorsum.storage.objects import ObjectPath, Sizes

Item = TypeVar("Item")
Result = TypeVar("Result")
Location = Path | ObjectPath
Stamp = tuple[int, int] | None

READ_AHEAD_BYTES = 8 * 2**20
REQUESTS_AT_ONCE = 16


def is_uri(given: str) -> bool:
    scheme, found, _ = given.partition("://")
    return bool(found) and scheme.isalnum()


def locate(given: str) -> Location:
    """A bucket must exist, and its server answer."""
    if not is_uri(given):
        return Path(given).expanduser().absolute()
    path = ObjectPath(*parse_uri(given))
    check_bucket(path.bucket)
    return path


def uri_of(path: Location) -> str:
    """What `locate` takes, with any options."""
    return path.bucket.uri(path.key) if isinstance(path, ObjectPath) else str(path)


def matching(folder: Location, pattern: str) -> Sizes:
    """What a glob matches below `folder`, in order. A folder has no size."""
    if isinstance(folder, ObjectPath):
        return dict(sorted(folder.glob(pattern).items()))
    names = sorted(name.rstrip("/") for name in glob.glob(pattern, root_dir=folder, recursive=True))
    return {name: None if (folder / name).is_dir() else (stamp_of(folder / name) or (0,))[0] for name in names}


def stamp_of(path: Location) -> Stamp:
    """A file's size and the time of its last change."""
    if isinstance(path, ObjectPath):
        return (info.size, info.mtime_ns or 0) if (info := path.info()).is_file else None
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def open_input(path: Location, read_ahead: int = READ_AHEAD_BYTES) -> AbstractContextManager[BinaryIO]:
    return path.reading(read_ahead) if isinstance(path, ObjectPath) else path.open("rb")


def publish(path: Location, content: bytes | pa.Buffer, drafts: Location | None = None) -> None:
    """The file appears whole or not at all."""
    if isinstance(path, ObjectPath):
        return path.put(content)
    with draft_of(path, drafts) as draft:
        draft.write_bytes(content)


def copy(source: Location, target: Location) -> None:
    """Of a file of any size, from or to a disk."""
    if isinstance(target, ObjectPath):
        with pa.memory_map(str(source)) as mapped:
            return target.put(mapped.read_buffer())
    with open_input(source) as stream, draft_of(target) as draft, draft.open("wb") as file:
        shutil.copyfileobj(stream, file, READ_AHEAD_BYTES)


@contextmanager
def draft_of(path: Location, drafts: Location | None = None) -> Iterator[Path]:
    """A local file to fill, which then appears at `path` whole. For a disk it lies in `drafts`, or else beside it."""
    if isinstance(path, ObjectPath):
        with tempfile.TemporaryDirectory() as folder:
            yield (draft := Path(folder, path.name))
            return copy(draft, path)
    draft = (drafts if isinstance(drafts, Path) else path.parent) / f".{uuid.uuid4().hex}"
    with writing_to(path.parent):
        for each in (draft.parent, path.parent):
            each.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            with draft.open("ab") as file:
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def writing_to(folder: Location) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"cannot write to {folder}: {error.strerror or error}") from None


def check_writable(folder: Location) -> None:
    """Leaves nothing behind, not even the folder."""
    if isinstance(folder, ObjectPath):
        (probe := folder / ".endorsum-probe").put(b"")
        return probe.unlink(missing_ok=True)
    with writing_to(folder):
        tempfile.TemporaryFile(dir=next(each for each in (folder, *folder.parents) if each.exists())).close()


def make_folder(folder: Location) -> None:
    """A bucket needs none."""
    if isinstance(folder, Path):
        with writing_to(folder):
            folder.mkdir(parents=True, exist_ok=True)


def remove_if_empty(folder: Location) -> None:
    if isinstance(folder, Path):
        with suppress(OSError):
            folder.rmdir()


def remove_tree(folder: Location) -> None:
    if isinstance(folder, ObjectPath):
        return folder.remove_tree()
    shutil.rmtree(folder, ignore_errors=True)


def concurrently(request: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """A request to a bucket is nearly all waiting."""
    with ThreadPoolExecutor(REQUESTS_AT_ONCE) as threads:
        return list(threads.map(request, items))
