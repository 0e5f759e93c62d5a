"""`endorsum events` on generated crawls of two sizes: time, peak memory, and how right the events are."""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import pyarrow.parquet as pq

from benchmarks.data import CACHE
from benchmarks.grouping import b_cubed
from benchmarks.processes import watched
from endorsum.text import FUNCTION_WORDS

VOCABULARY, TOPICS, FILE_ARTICLES = 300_000, 200, 20_000
COPY_SHARE, LARGEST_EVENT = 0.25, 1500
START = datetime(2026, 3, 9, tzinfo=UTC)


def articles(count: int) -> Iterator[dict[str, str]]:
    """About 500 words each: function words, a Zipf vocabulary, a topic's words and an event's own.

    Events' sizes follow a power law, and a quarter of the articles after an event's first are edited copies.
    """
    rng, made, event = np.random.default_rng(0), 0, 0
    letters = rng.choice(list(ascii_lowercase), (VOCABULARY, 6))
    words = np.array([*letters.view("U6")[:, 0], *sorted(FUNCTION_WORDS)], object)
    topics = rng.integers(1000, 20_000, (TOPICS, 150))
    while made < count:
        event, topic, own = event + 1, topics[rng.integers(TOPICS)], rng.integers(2000, VOCABULARY, 40)
        text = None
        for _ in range(min(rng.zipf(2.1), LARGEST_EVENT, count - made)):
            if text is not None and rng.random() < COPY_SHARE:
                text[rng.integers(len(text), size=8)] = rng.integers(1000, size=8)
            else:
                tenth = rng.integers(20, 80)
                kinds = [
                    rng.integers(VOCABULARY, len(words), 4 * tenth),
                    (VOCABULARY ** rng.random(4 * tenth)).astype(int) - 1,
                    rng.choice(topic, tenth // 2),
                    rng.choice(own, 3 * tenth // 2),
                ]
                text = rng.permutation(np.concatenate(kinds))
            made += 1
            yield {
                "id": f"{event}-{made}",
                "text": " ".join(words[text]) + ".",
                "url": f"https://paper{rng.integers(3000)}.example/{made}",
                "time": (START + timedelta(days=rng.random())).isoformat(),
            }


def generate(count: int) -> Path:
    """Dealt in turn over the files, so that no event lies in one."""
    folder = CACHE / f"crawl-{count}"
    if not folder.exists():
        (draft := folder.with_suffix(".tmp")).mkdir(parents=True, exist_ok=True)
        files = [(draft / f"{number:03}.jsonl").open("w") for number in range(max(2, count // FILE_ARTICLES))]
        for number, article in enumerate(articles(count)):
            print(json.dumps(article), file=files[number % len(files)])
        for file in files:
            file.close()
        draft.rename(folder)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[40_000, 400_000])
    print("| articles | whole command, s | reading | copies and grouping | storing | peak PSS, GB | B-cubed F1 |")
    print("|---" * 7 + "|")
    for count in parser.parse_args().sizes:
        with tempfile.TemporaryDirectory() as output:
            run = watched([sys.executable, "-m", "endorsum", "events", generate(count), output])
            seconds = json.loads(Path(output, "run.json").read_text())["seconds"]
            parts = (pq.ParquetFile(path).read(["articles.list.element.id"]) for path in Path(output).glob("events/*"))
            events = [event for part in parts for event in part["articles"].to_pylist()]
        pairs = [(each["id"].partition("-")[0], found) for found, event in enumerate(events) for each in event]
        stages = " | ".join(f"{seconds[stage]:.0f}" for stage in ("reading", "grouping", "storing"))
        print(f"| {count:,} | {run.seconds:.0f} | {stages} | {max(run.pss):.1f} | {b_cubed(pairs):.3f} |", flush=True)


if __name__ == "__main__":
    main()
