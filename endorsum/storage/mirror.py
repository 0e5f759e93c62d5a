"""A local copy of some objects, made once on each machine."""

import re
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from filelock import FileLock

from endorsum.errors import StorageError
from endorsum.storage import copy, locate, make_folder, stamp_of

VERSIONED = re.compile(r"(.*?)(?:@([0-9a-f]{16}))?", re.DOTALL)


def mirror(given: str, names: Sequence[str], cache: Path) -> tuple[str, Path]:
    """The URI without its `@version`, and a folder, named for the version, that holds `names`.

    A version that is in the cache needs no request.
    """
    match = VERSIONED.fullmatch(given)
    assert match
    uri, wanted = match.groups()
    if wanted and all((cache / wanted / name).exists() for name in names):
        return uri, cache / wanted
    source = locate(uri)

    def version() -> str:
        stamps = {name: stamp_of(source / name) for name in names}
        if missing := [name for name, stamp in stamps.items() if not stamp]:
            raise StorageError(f"{source} lacks {' and '.join(missing)}")
        return sha256(repr((str(source), stamps)).encode()).hexdigest()[:16]

    make_folder(folder := cache / (wanted or version()))
    with FileLock(cache / f"{folder.name}.lock"):
        for name in [name for name in names if not (folder / name).exists()]:
            copy(source / name, draft := folder / f"{name}.draft")
            if version() != folder.name:
                draft.unlink()
                raise StorageError(f"{source} changed during the run; run again")
            draft.replace(folder / name)
    return uri, folder
