"""From endorsed events to examples, by the code that inference uses."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from endorsum.bart.hub import BART_TYPES, find_model
from endorsum.bart.model import Source
from endorsum.bart.tokenizer import Tokenizer
from endorsum.config import Settings
from endorsum.endorsement.select import pseudo_document
from endorsum.endorsement.votes import Candidate
from endorsum.english.story import find_boilerplate, story_sentences
from endorsum.events.copies import originals
from endorsum.events.trust import trust_in
from endorsum.output import tables
from endorsum.output.store import Store
from endorsum.output.tables import NUMBER, TEXT, Row
from endorsum.records import Endorsement
from endorsum.storage import Location
from endorsum.summary.abstractor import source_of
from endorsum.text import digest, single_spaced, word_count
from endorsum.training.lessons import Lesson, supported_target, with_references, with_sources_held_out
from endorsum.training.loss import Example

EXAMPLES = pa.schema(
    {
        "event_id": TEXT,
        "tokens": pa.list_(NUMBER),
        "votes": pa.list_(pa.float32()),
        "target": pa.list_(NUMBER),
        "validates": pa.bool_(),
    }
)
MOST_HELD_OUT = 500
WHOLE_SUMMARY = 0.75
# A model may write from the shortest tenth of the references to the longest hundredth.
LENGTH_PERCENTILES = (10, 99)


@dataclass(frozen=True)
class ExampleMaker:
    store: Store
    settings: Settings
    references: Mapping[str, Sequence[str]]

    def __call__(self, part: int) -> Iterator[tuple[int, list[Row]]]:
        """An example for each reference of each event in a part. An event with none has one for each source."""
        assert self.settings.abstractor.model
        files = find_model(self.settings.abstractor.model)
        tokenizer = Tokenizer(files)
        config = files.config(BART_TYPES)
        rows = []
        for event_id, candidates in self.endorsed_events(part):
            references = self.references.get(event_id)
            for lesson in with_references(candidates, references) if references else with_sources_held_out(candidates):
                rows += [row | {"event_id": event_id} for row in self.examples(lesson, tokenizer, config)]
        yield part, rows

    def endorsed_events(self, part: int) -> Iterator[tuple[str, list[Candidate]]]:
        endorsements = defaultdict[str, dict[str, Endorsement]](dict)
        for row in self.store.rows("endorsements", part):
            endorsements[row["event_id"]][row["article_id"]] = tables.stored_endorsement(row)
        events = [story.event for story in self.store.read_stories(part) if story.event.id in endorsements]
        boilerplate = find_boilerplate(events)
        for event in events:
            articles = originals(event)
            own = endorsements[event.id]
            stories = zip(articles, story_sentences(articles, boilerplate), strict=True)
            trust = self.settings.votes.trust
            yield event.id, [Candidate(each, spans, own[each.id], trust_in(each, trust)) for each, spans in stories]

    def examples(self, lesson: Lesson, tokenizer: Tokenizer, config: Mapping[str, Any]) -> Iterator[Row]:
        settings = self.settings
        positions = config["max_position_embeddings"]
        document = pseudo_document(lesson.ledes, tokenizer, settings.pseudo_document, settings.words, positions)
        source = source_of(document, tokenizer, positions, settings.abstractor.lambdas)
        for text in lesson.texts:
            is_filtered = settings.training.supported_only or lesson.is_opening
            kept = (
                supported_target(text, document, lesson.ledes, settings.words) if is_filtered else single_spaced(text)
            )
            if not kept:
                continue
            target = tokenizer.framed(tokenizer.encode([kept])[0].ids[: positions - 2])
            # Where the rest of a text was left out, its end is no place to learn to stop.
            if kept != single_spaced(text) and word_count(kept) < WHOLE_SUMMARY * settings.words:
                target.pop()
            yield {
                "tokens": np.array(source.tokens, np.int32),
                "votes": np.array(source.votes, np.float32),
                "target": [config["decoder_start_token_id"], *target],
            }


def hold_out(rows: Sequence[Row], share: float) -> tuple[list[Row], list[Row]]:
    """Whole events, so that no reference of one is trained on while another validates."""
    ids = sorted({row["event_id"] for row in rows}, key=digest)
    held = set(ids[: min(max(1, round(share * len(ids))), MOST_HELD_OUT)])
    return [row for row in rows if row["event_id"] not in held], [row for row in rows if row["event_id"] in held]


def token_limits(rows: Sequence[Row], settings: Settings) -> dict[str, int]:
    """For the abstractor that learns from these examples."""
    fewest, most = np.percentile([len(row["target"]) for row in rows], LENGTH_PERCENTILES).round().astype(int).tolist()
    for given in (settings.training, settings.abstractor):
        fewest = fewest if given.min_tokens is None else given.min_tokens
        most = given.max_tokens or min(max(most, fewest), 1024)
    return {"abstractor.min_tokens": min(fewest, most), "abstractor.max_tokens": most}


def as_parquet(training: Sequence[Row], validation: Sequence[Row]) -> pa.Buffer:
    rows = [row | {"validates": bool(place)} for place, own in enumerate((training, validation)) for row in own]
    return tables.parquet_bytes(rows, EXAMPLES)


def read_examples(path: Location) -> tuple[list[Example], list[Example]]:
    both: tuple[list[Example], list[Example]] = [], []
    for row in tables.rows(path):
        source = Source(array("i", row["tokens"]), array("f", row["votes"]))  # a tenth of a list's memory
        both[row["validates"]].append(Example(source, row["target"]))
    return both
