"""Checks an OUTPUT's sentences against what they cite, with none of the product's own rules.

Counts those that are quoted and those with a name or number that the event's articles lack, and prints the others
beside their passages, to be read.
"""

import argparse
import re
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq

NAME_OR_NUMBER = re.compile(r"(?<=[a-z,] )[A-Z]\w+|\d+")


def words(text: str) -> str:
    return f" {' '.join(re.findall(r'[0-9]+|[a-z]+', text.lower()))} "


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    output, counts = parser.parse_args().output, Counter()
    events = {row["event_id"]: row["articles"] for row in pq.read_table(output / "events").to_pylist()}
    for row in pq.read_table(output / "summaries").to_pylist():
        texts = {article["id"]: article["text"] for article in events[row["event_id"]]}
        everything = words(" ".join(f"{each['title']} {each['text']}" for each in events[row["event_id"]]))
        for sentence in row["sentences"]:
            text, cited = (
                sentence["text"],
                [texts[c["article_id"]][c["start"] : c["end"]] for c in sentence["citations"]],
            )
            is_quoted = any(words(text) in words(passage) for passage in cited)
            invented = [each for each in NAME_OR_NUMBER.findall(text) if words(each) not in everything]
            counts.update(sentences=1, quoted=int(is_quoted), invented=len(invented), citations=len(cited))
            counts[f"words from the {sentence['origin']}"] += len(text.split())
            if invented or not is_quoted:
                print(text, *invented, *(f"    {' '.join(passage.split())}" for passage in cited[:3]), sep="\n")
    print(dict(counts))


if __name__ == "__main__":
    main()
