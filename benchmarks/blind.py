"""Blind judging. `sheet` shuffles the systems' summaries under each event's articles, and `tally` counts the marks.

A system is an OUTPUT, or JSON Lines of event_id and summary. A judge writes one JSON line for each event:
{"event": 1, "faults": {"A": [], "B": ["repeat"]}, "ranking": ["A", "B"]}
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path
from string import ascii_uppercase

from benchmarks.data import load_events
from endorsum.evaluation.inputs import read_summaries

ARTICLE_CHARACTERS = 6000


def write_sheet(events: Path, systems: list[str], sheet: Path) -> None:
    """The key lies beside the sheet, and the judge must not see it."""
    records = load_events(events)
    summaries = {system: read_summaries(system, [str(each["id"]) for each in records]) for system in systems}
    lines = []
    key = []
    for place, record in enumerate(records):
        lines.append(f"\n# Event {place + 1}")
        for article in record["articles"]:
            lines.append(f"\n## {article.get('title')} ({article.get('time')}, {article.get('url')})")
            lines.append(article["text"][:ARTICLE_CHARACTERS].replace("\n\n", "\n"))
        shuffled = random.Random(f"{sheet.name} {place}").sample(systems, len(systems))
        key.append(dict(zip(ascii_uppercase, shuffled, strict=False)))
        lines.append(f"\n## Summaries of event {place + 1}")
        lines += [f"{letter}: {summaries[system][place]}" for letter, system in key[-1].items()]
    sheet.write_text("\n".join(lines), encoding="utf-8")
    sheet.with_suffix(".key").write_text(json.dumps(key))


def tally(sheets: list[Path]) -> None:
    """A sheet's marks lie beside it, as .marks."""
    counts: dict[str, Counter[str]] = {}
    for sheet in sheets:
        key = json.loads(sheet.with_suffix(".key").read_text())
        for marks in load_events(sheet.with_suffix(".marks")):
            systems = key[marks["event"] - 1]
            for place, letter in enumerate(marks["ranking"]):
                own = counts.setdefault(systems[letter], Counter())
                own.update(["events", *(set(marks["faults"][letter]) or ["publishable"])])
                own.update(f"preferred to {systems[other]}" for other in marks["ranking"][place + 1 :])
    for system, own in counts.items():
        print(system, dict(own.most_common()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("sheet")
    command.add_argument("events", type=Path)
    command.add_argument("sheet", type=Path)
    command.add_argument("systems", nargs="+")
    command.set_defaults(run=lambda given: write_sheet(given.events, given.systems, given.sheet))
    command = commands.add_parser("tally")
    command.add_argument("sheets", type=Path, nargs="+")
    command.set_defaults(run=lambda given: tally(given.sheets))
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
