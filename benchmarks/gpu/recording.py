"""Pack what a `default` run wrote, with BART's shape and tokenizer and the whole aligner, into a small folder."""

import argparse
import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet as pq
import torch
from safetensors.torch import load_file, save_file

from benchmarks.data import CACHE
from endorsum.bart.hub import CONFIG, TOKENIZER, WEIGHTS, find_model
from endorsum.config import Settings
from endorsum.records import Article, Event


@dataclass(frozen=True)
class Recording:
    folder: Path
    events: list[Event]
    synopses: dict[str, str]  # by the article's text
    summaries: list[str]

    @classmethod
    def load(cls, folder: Path) -> "Recording":
        rows = json.loads((folder / "events.json").read_text())
        events = [Event([Article(each["text"], each["id"], each["title"]) for each in row["articles"]]) for row in rows]
        synopses = {each["text"]: each["synopsis"] for row in rows for each in row["articles"]}
        return cls(folder, events, synopses, [row["summary"] for row in rows])

    def random_bart(self) -> str:
        """A model folder of the recorded shape."""
        from transformers import AutoConfig, BartForConditionalGeneration

        folder = CACHE / "random-bart"
        if not (folder / TOKENIZER).exists():
            torch.manual_seed(0)
            with torch.device("cuda"):
                BartForConditionalGeneration(AutoConfig.from_pretrained(self.folder / "bart")).save_pretrained(folder)
            shutil.copy(self.folder / "bart" / TOKENIZER, folder)
        return str(folder)


def record(output: Path, folder: Path) -> None:
    def rows(table: str) -> list[dict]:
        return pq.read_table(output / table).to_pylist()

    synopses = {(row["event_id"], row["article_id"]): row["synopsis"] for row in rows("endorsements")}
    summaries = {row["event_id"]: row["summary"] for row in rows("summaries")}
    events = [
        {
            "summary": summaries[row["event_id"]],
            "articles": [
                {"id": each["id"], "title": each["title"], "text": each["text"], "synopsis": synopsis}
                for each in row["articles"]
                if (synopsis := synopses.get((row["event_id"], each["id"])))
            ],
        }
        for row in rows("events")
        if row["event_id"] in summaries
    ]
    for name, model in (("bart", Settings().synopsis.model), ("aligner", Settings().alignment.model)):
        (folder / name).mkdir(parents=True, exist_ok=True)
        for file in (CONFIG, TOKENIZER):
            shutil.copyfile(find_model(model).folder / file, folder / name / file)
    weights = load_file(find_model(Settings().alignment.model).folder / WEIGHTS)
    save_file({name: weight.bfloat16() for name, weight in weights.items()}, folder / "aligner" / WEIGHTS)
    (folder / "events.json").write_text(json.dumps(events))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="of `endorsum summarize --words 100`")
    parser.add_argument("folder", type=Path)
    record(**vars(parser.parse_args()))
