"""Searches, token scores and verdicts, kept on disk by what they were computed from, so that variants share them."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from unittest.mock import patch

from benchmarks.data import CACHE
from endorsum import Summarizer
from endorsum.bart.search import generate, generate_beams
from endorsum.endorsement.align import SoftAligner
from endorsum.summary import abstractor, synopses
from endorsum.summary.check import ModelCheck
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
    judge = ModelCheck.__call__

    def remembered(search: Callable[..., list[Any]]) -> Callable[..., list[Any]]:
        def remembered_search(model, requests, how, *rest):
            keys = [digest(search.__name__, identities[id(model)], request, how) for request in requests]
            return recall(requests, keys, lambda missing: search(model, missing, how, *rest))

        return remembered_search

    def verdicts(check, inferences):
        keys = [digest(summarizer.settings.check, each) for each in inferences]
        return recall(inferences, keys, lambda missing: judge(check, missing))

    def scores(aligner, pairings):
        recipe = replace(aligner.settings, delta=0, min_segment_tokens=0)
        texts = (
            [[(each.text, each.sentences) for each in side] for side in (pairing.articles, pairing.synopses)]
            for pairing in pairings
        )
        return recall(pairings, [digest(recipe, each) for each in texts], lambda missing: align(aligner, missing))

    with (
        patch.object(synopses, "generate", remembered(generate)),
        patch.object(abstractor, "generate_beams", remembered(generate_beams)),
        patch.object(ModelCheck, "__call__", verdicts),
        patch.object(SoftAligner, "scores", scores),
    ):
        yield
