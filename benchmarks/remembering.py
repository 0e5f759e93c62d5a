"""Searches and token scores, kept on disk by what they were computed from, so that variants share them."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from unittest.mock import patch

from benchmarks.data import CACHE
from endorsum import Summarizer
from endorsum.bart.search import generate
from endorsum.endorsement.align import SoftAligner
from endorsum.summary import abstractor, synopses
from endorsum.text import digest

FOLDER = CACHE / "remembered"


def recall(items: Sequence[Any], keys: Sequence[str], compute: Callable[[list[Any]], list[Any]]) -> list[Any]:
    FOLDER.mkdir(parents=True, exist_ok=True)
    missing = {key: item for key, item in zip(keys, items, strict=True) if not (FOLDER / key).exists()}
    for key, result in zip(missing, compute(list(missing.values())) if missing else [], strict=True):
        draft = FOLDER / f"{key}.tmp"
        draft.write_bytes(pickle.dumps(result))
        draft.replace(FOLDER / key)
    return [pickle.loads((FOLDER / key).read_bytes()) for key in keys]


@contextmanager
def remembering(summarizer: Summarizer) -> Iterator[None]:
    identities = {id(writer.model): name for name, writer in summarizer.pipeline.models.writers.items()}
    align = SoftAligner.scores

    def search(model, requests, how, *rest):
        keys = [digest(identities[id(model)], request, how) for request in requests]
        return recall(requests, keys, lambda missing: generate(model, missing, how, *rest))

    def scores(aligner, pairings):
        recipe = replace(aligner.settings, delta=0, min_segment_tokens=0)
        texts = (
            [[each.text for each in side] for side in (pairing.articles, pairing.synopses)] for pairing in pairings
        )
        return recall(pairings, [digest(recipe, each) for each in texts], lambda missing: align(aligner, missing))

    with (
        patch.object(synopses, "generate", search),
        patch.object(abstractor, "generate", search),
        patch.object(SoftAligner, "scores", scores),
    ):
        yield
