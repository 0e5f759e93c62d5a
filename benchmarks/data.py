"""The events that a benchmark runs on, and where it keeps what it has computed."""

import gzip
import json
import os
import random
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from endorsum.bart.decoder import Request
from endorsum.bart.model import Source
from endorsum.bart.tokenizer import Tokenizer
from endorsum.configs import load_settings
from endorsum.text import single_spaced
from endorsum.training.loss import Example

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "endorsum-benchmarks")
PAPER = load_settings("paper")


def load_events(path: Path) -> list[dict[str, Any]]:
    """The records as they are, references included."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def write_lines(path: Path, records: Iterable[dict[str, Any]]) -> Path:
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def spread(items: list[Any], count: int) -> list[Any]:
    """`count` items from all over the list."""
    return [items[index * len(items) // count] for index in range(count)] if count < len(items) else items


def paper_sources(tokenizer: Tokenizer, texts: list[str]) -> list[Source]:
    encodings = tokenizer.encode([single_spaced(text) for text in texts])
    return [Source(tokenizer.framed(encoding.ids[: PAPER.synopsis.source_tokens - 2])) for encoding in encodings]


def paper_requests(tokenizer: Tokenizer, texts: list[str]) -> list[Request]:
    bounds = PAPER.synopsis.min_tokens, PAPER.synopsis.max_tokens
    return [Request(source, *bounds) for source in paper_sources(tokenizer, texts)]


def real_batches(events: list[dict], tokenizer: Tokenizer, size: int) -> list[list[Example]]:
    """An event's text, up to 1,024 tokens and with random votes, and its reference. Batched by length."""
    rng = random.Random(0)
    sources = paper_sources(tokenizer, [" ".join(each["text"] for each in event["articles"]) for event in events])
    targets = tokenizer.encode([event["references"][0] for event in events])
    examples = [
        Example(Source(source.tokens, rng.choices(range(3), k=len(source.tokens))), [2, 0, *target.ids[:50], 2])
        for source, target in zip(sources, targets, strict=True)
    ]
    examples.sort(key=lambda example: len(example.source.tokens))
    batches = [examples[first : first + size] for first in range(len(examples) % size, len(examples), size)]
    return rng.sample(batches, len(batches))
