"""From endorsed events and their references to examples, by the code that inference uses."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from endorsum.bart.hub import BART_TYPES, find_model
from endorsum.bart.model import Source
from endorsum.bart.tokenizer import Tokenizer
from endorsum.config import Settings
from endorsum.endorsement.dossier import Dossier
from endorsum.endorsement.select import pseudo_document
from endorsum.endorsement.votes import Candidate
from endorsum.events.copies import originals
from endorsum.events.trust import trust_in
from endorsum.output import tables
from endorsum.output.store import Store
from endorsum.output.tables import NUMBER, TEXT, Row
from endorsum.records import Endorsement
from endorsum.storage import Location
from endorsum.summary.abstractor import source_of
from endorsum.text import digest, sentence_spans, single_spaced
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
# A model may write from the shortest tenth of the references to the longest hundredth.
LENGTH_PERCENTILES = (10, 99)


@dataclass(frozen=True)
class ExampleMaker:
    store: Store
    settings: Settings
    references: Mapping[str, Sequence[str]]

    def __call__(self, part: int) -> Iterator[tuple[int, list[Row]]]:
        """An example for each reference of each event in a part."""
        assert self.settings.abstractor.model
        files, endorsements = find_model(self.settings.abstractor.model), defaultdict[str, dict[str, Endorsement]](dict)
        tokenizer, config, rows = Tokenizer(files), files.config(BART_TYPES), []
        positions, budget = config["max_position_embeddings"], self.settings.pseudo_document
        for row in self.store.rows("endorsements", part):
            endorsements[row["event_id"]][row["article_id"]] = tables.stored_endorsement(row)
        for event in (story.event for story in self.store.read_stories(part)):
            if (own := endorsements.get(event.id)) and (references := self.references.get(event.id)):
                candidates = [
                    Candidate(each, sentence_spans(each.text), own[each.id], trust_in(each, self.settings.votes.trust))
                    for each in originals(event)
                ]
                document = pseudo_document(Dossier(candidates), tokenizer, budget, self.settings.words, positions)
                source = source_of(document, tokenizer, positions, self.settings.abstractor.lambdas)
                shared = {"tokens": np.array(source.tokens, np.int32), "votes": np.array(source.votes, np.float32)}
                for reference in tokenizer.encode(list(map(single_spaced, references))):
                    target = [config["decoder_start_token_id"], *tokenizer.framed(reference.ids[: positions - 2])]
                    rows.append(shared | {"event_id": event.id, "target": target})
        yield part, rows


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
