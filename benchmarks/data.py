"""The events that a benchmark runs on, and where it keeps what it has computed."""

import gzip
import json
import os
from pathlib import Path
from typing import Any

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "endorsum-benchmarks")


def load_events(path: Path) -> list[dict[str, Any]]:
    """The records as they are, references included."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def spread(items: list[Any], count: int) -> list[Any]:
    """`count` items from all over the list."""
    return [items[index * len(items) // count] for index in range(count)] if count < len(items) else items
