"""How well `Summarizer.cite` tells BUMP's faithful sentences from their false twins (Ma et al. 2023)."""

import argparse
from pathlib import Path

from benchmarks.data import load_events
from benchmarks.remembering import remembering
from endorsum import Summarizer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="JSON Lines of article, faithful and unfaithful")
    pairs = load_events(parser.parse_args().pairs)
    summarizer = Summarizer(settings={"synopsis.model": None, "abstractor.model": None})

    def passes(pair: dict[str, str], kind: str) -> bool:
        return all(sentence.citations for sentence in summarizer.cite(pair[kind], [pair["article"]]))

    with remembering(summarizer):
        passed = [pair for pair in pairs if passes(pair, "faithful")]
        twins = [pair for pair in passed if passes(pair, "unfaithful")]
    print(f"Faithful sentences that pass: {len(passed)} of {len(pairs)}, {len(passed) / len(pairs):.1%}")
    print(f"Of their false twins: {len(twins)}, {len(twins) / len(passed):.1%}")


if __name__ == "__main__":
    main()
