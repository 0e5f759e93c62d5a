"""Every reader, command and API call at a small and a large size, on the articles of EVENTS. Prints Markdown."""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.data import load_events, write_lines
from benchmarks.processes import isolated
from benchmarks.scale import tiny_options, tiny_reports
from endorsum import Summarizer
from endorsum.english.sentences import sentences
from endorsum.output.store import is_output
from endorsum.sources.files import find_files
from endorsum.sources.formats import read_piece
from endorsum.sources.pieces import survey_file
from tests import crawl, tiny

Record = dict[str, Any]


def report(name: str, size: str, work: Callable[[], object]) -> None:
    start = time.perf_counter()
    work()
    print(f"| {name} | {size} | {time.perf_counter() - start:.3f} |", flush=True)


def write_csv(path: Path, rows: list[Record]) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])


def write_files(render: Callable[[Record], str], path: Path, rows: list[Record]) -> None:
    for number, row in enumerate(rows):
        path.with_stem(str(number)).write_text(render(row))


def page_text(row: Record) -> bytes:
    lines = "\n".join([row["title"], *sentences(row["text"])])
    return crawl.record("conversion", row["url"], "text/plain", lines.encode())


WRITERS: dict[str, Callable[[Path, list[Record]], object]] = {
    "jsonl": write_lines,
    "json": lambda path, rows: path.write_text(json.dumps(rows, indent=1)),
    "csv": write_csv,
    "parquet": lambda path, rows: pq.write_table(pa.Table.from_pylist(rows), path),
    "src": lambda path, rows: path.write_text("".join(" ".join(row["text"].split()) + " |||||\n" for row in rows)),
    "txt": partial(write_files, lambda row: row["text"]),
    "html": partial(write_files, crawl.page),
    "warc.gz": lambda path, rows: path.write_bytes(crawl.warc(*map(crawl.response, rows))),
    "wet.gz": lambda path, rows: path.write_bytes(crawl.warc(*map(page_text, rows))),
}


def flat(texts: list[str], count: int) -> list[Record]:
    return [
        {"text": text, "title": text[:60], "time": "2026-03-09T07:40:00Z", "url": f"https://{number}.example.com/a"}
        for number, text in enumerate(islice(cycle(texts), count))
    ]


def read_all(folder: Path, expected: int) -> None:
    pieces = [piece for file in find_files(str(folder), is_output)[0] for piece in survey_file(file).pieces]
    assert sum(bool(reading.event) for piece in pieces for reading in read_piece(piece)) > 0.9 * expected


def readers(texts: list[str], scratch: Path) -> None:
    for kind, write in WRITERS.items():
        for count in (20, 2000):
            (folder := scratch / f"{kind}-{count}").mkdir()
            write(folder / f"all.{kind}", flat(texts, count))
            if count == 20:
                read_all(folder, count)  # for the imports
            report(f"reading .{kind}", f"{count:,} articles", partial(read_all, folder, count))


def summarizer_calls(config: str, texts: list[str]) -> None:
    made = []
    report(f"`Summarizer({config!r})`", "", lambda: made.append(Summarizer(config, words=100)))
    made[0].summarize(tiny.TEXTS[:3])
    words = " ".join(texts).split(" ")
    for size, articles in {
        "1 article": texts[:1],
        "10 articles": texts[10:20],
        "500 articles": texts[-500:],
        "10 articles of 40 words": [" ".join(text.split(" ")[:40]) for text in texts[20:30]],
        "2 articles of 50,000 words": [" ".join(words[first : first + 50_000]) for first in (20_000, 70_000)],
    }.items():
        report(f"`summarize`, {config}", size, partial(made[0].summarize, articles))


def command(size: str, *arguments: object) -> None:
    line = [sys.executable, "-m", "endorsum", *map(str, arguments)]
    name = " ".join(str(each) for each in (arguments[0], *arguments[1:][-1:]) if "/" not in str(each))
    report(f"`endorsum {name}`", size, partial(subprocess.run, line, capture_output=True, check=True))


def commands(events: list[Record], texts: list[str], scratch: Path) -> None:
    command("", "--help")
    for count in (30, len(texts)):
        source = write_lines(scratch / "flat.jsonl", flat(texts, count))
        command(f"{count} articles", "events", source, scratch / f"events-{count}")
    options = tiny_options(scratch)
    for count in (1, 40):
        source, output = write_lines(scratch / "events.jsonl", events[:count]), scratch / f"default-{count}"
        size = f"{count} of the events"
        command(size, "summarize", source, output)
        command(size, "summarize", source, scratch / f"fast-{count}", "--config=fast")
        command(size, "evaluate", output, "--references", source)
        command(size, "evaluate", output, "--references", source, "--bertscore")
    for count in (10, 1000):
        source, size = write_lines(scratch / "tiny.jsonl", tiny_reports(count)), f"{count:,} events, tiny models"
        command(size, "summarize", source, scratch / f"tiny-{count}", *options)
        command(size, "train", source, scratch / f"model-{count}", *options)


def start_up(scratch: Path) -> None:
    line = [sys.executable, "-m", "endorsum", "summarize", tiny.EXAMPLES, scratch / "demo"]
    start = time.perf_counter()
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        moments = {progress.partition(":")[0]: time.perf_counter() - start for progress in process.stderr}
    whole, spent = time.perf_counter() - start, json.loads((scratch / "demo" / "run.json").read_text())["seconds"]
    models = sum(spent[stage] for stage in ("synopses", "endorsement", "abstractor", "composition"))
    print(f"| the demo | until its input is read | {moments['Reading']:.3f} |")
    print(f"| the demo | until the models are at work | {moments['Summarizing events'] - models:.3f} |")
    print(f"| the demo | in all | {whole:.3f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("events", type=Path, help="40 or more with references, and 500 articles or more")
    events = load_events(parser.parse_args().events)
    texts = [article["text"] for event in events for article in event["articles"]]
    print("| what | size | seconds |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        readers(texts, Path(scratch))
        for config in ("default", "fast"):
            isolated(summarizer_calls, config, texts)
        commands(events, texts, Path(scratch))
        start_up(Path(scratch))


if __name__ == "__main__":
    main()
