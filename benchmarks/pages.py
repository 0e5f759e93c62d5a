"""Reading a WARC: our pages a second on one core beside the bare extractor's, and how right the fields are."""

import argparse
import time
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path
from statistics import mean, median

from trafilatura import bare_extraction
from warcio.archiveiterator import ArchiveIterator

from benchmarks.data import load_events
from endorsum.sources.files import InputFile
from endorsum.sources.formats import read_piece
from endorsum.sources.pieces import Piece
from endorsum.text import WORD

ROUNDS = 3


def word_f1(found: str | None, wanted: str) -> float:
    ours, theirs = (Counter(WORD.findall((text or "").lower())) for text in (found, wanted))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warc", type=Path)
    parser.add_argument("expected", type=Path, help="JSON Lines of each page's url, title, time and text")
    arguments = parser.parse_args()
    piece = Piece(InputFile(arguments.warc, arguments.warc.name))
    with arguments.warc.open("rb") as file:
        pages = [each.content_stream().read() for each in ArchiveIterator(file) if each.rec_type == "response"]

    def extract(**options: bool) -> None:
        for page in pages:
            bare_extraction(page, include_comments=False, **options)

    works = {
        "ours, from the file": lambda: list(read_piece(piece)),
        "trafilatura, from memory": extract,
        "with title and date": lambda: extract(with_metadata=True),
        "without its fallbacks": lambda: extract(fast=True),
    }
    rates = {name: [] for name in works}
    for _ in range(ROUNDS):
        for name, work in works.items():
            start = time.process_time()
            work()
            rates[name].append(len(pages) / (time.process_time() - start))
    for name, each in rates.items():
        print(f"{name}: {median(each):.1f} pages a second")

    readings, expected = list(read_piece(piece)), load_events(arguments.expected)
    found = {article.url: article for each in readings if each.event for article in each.event.articles}
    pairs = [(found.get(each["url"]), each) for each in expected]
    for field in ("text", "title"):
        print(f"{field}: word F1 {mean(word_f1(ours and getattr(ours, field), it[field]) for ours, it in pairs):.3f}")
    misses = [abs(ours.time - datetime.fromisoformat(it["time"])) for ours, it in pairs if ours and ours.time]
    print(f"time: {sum(miss <= timedelta(days=1) for miss in misses)} of {len(pairs)} within a day")
    for rejection in (each for reading in readings for each in reading.rejections):
        print(f"rejected: {rejection.where}: {rejection.reason}")


if __name__ == "__main__":
    main()
