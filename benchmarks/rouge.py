"""Our ROUGE against ROUGE-1.5.5's published recall for 13 systems on DUC 2004. Prints a Markdown table."""

import argparse
from pathlib import Path
from statistics import mean

from endorsum.evaluation.inputs import read_references, read_summaries
from endorsum.evaluation.report import Scorer
from endorsum.evaluation.rouge import Rouge

# of the summaries of Hong et al. (2014), as stuartmackie/duc-2004-rouge reports them.
PUBLISHED = {
    "Lead": (31.46, 6.13),
    "LexRank": (36.00, 7.51),
    "Centroid": (36.42, 7.98),
    "FreqSum": (35.31, 8.12),
    "TsSum": (35.93, 8.16),
    "GreedyKL": (38.03, 8.56),
    "CLASSY04": (37.71, 9.02),
    "CLASSY11": (37.21, 9.21),
    "Submodular": (39.23, 9.37),
    "DPP": (39.84, 9.62),
    "OCCAMS_V": (38.50, 9.75),
    "RegSum": (38.60, 9.78),
    "ICSISumm": (38.44, 9.81),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("events", help="DUC 2004, with references")
    parser.add_argument("systems", type=Path, help="a folder with SYSTEM.jsonl for each")
    arguments = parser.parse_args()
    references, scorer = read_references(arguments.events), Scorer(Rouge(words=100, recall=True))
    print("| system | R-1 | less published | R-2 | less published |\n|---|---|---|---|---|")
    for system, published in PUBLISHED.items():
        summaries = read_summaries(str(arguments.systems / f"{system}.jsonl"), list(references))
        scores = scorer(summaries, list(references.values()))
        pairs = zip((mean(scores["rouge1"]), mean(scores["rouge2"])), published, strict=True)
        print(f"| {system} | {' | '.join(f'{ours:.2f} | {ours - theirs:+.2f}' for ours, theirs in pairs)} |")


if __name__ == "__main__":
    main()
