"""The baseline to beat: the central article's opening, cleaned as ours is, copied with no check. Prints JSON Lines."""

import argparse
import json
from pathlib import Path

from benchmarks.data import load_events
from endorsum.endorsement.dossier import Dossier
from endorsum.endorsement.ledes import Ledes
from endorsum.events.copies import originals
from endorsum.sources.readings import read_event
from endorsum.summary.length import closest_opening


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("events", type=Path)
    parser.add_argument("--words", type=int, default=60)
    arguments = parser.parse_args()
    for record in load_events(arguments.events):
        event = read_event(record, "", "").event
        dossier = Dossier.of(originals(event))
        lede = (Ledes(dossier).best_first or dossier.lines)[0]
        story = dossier.stories[lede.article.id]
        opening = closest_opening([line.text for line in story[story.index(lede) :]], arguments.words)
        print(json.dumps({"event_id": event.id, "summary": " ".join(opening)}))


if __name__ == "__main__":
    main()
