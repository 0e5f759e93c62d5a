"""The model stages, fused: a batch of events in, their summaries out. Ray's workers and the Summarizer run it."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import tee

from endorsum.batching import batches
from endorsum.config import Settings
from endorsum.endorsement.select import Passage, pseudo_document
from endorsum.endorsement.tokens import tokenize
from endorsum.endorsement.votes import Ballot, Candidate, choose_endorsers, endorse
from endorsum.events.copies import count_sources, originals
from endorsum.records import Article, Event, Summary, Synopsis
from endorsum.summary.abstractor import Abstractor
from endorsum.summary.headline import choose_headline
from endorsum.summary.models import Models
from endorsum.summary.synopses import SynopsisWriter

# A batch's size is counted in synopses. An event's summary costs about as much as this many.
SUMMARY_COST = 6
BATCH_COST = {"cpu": 288, "cuda": 16_384}


class Pipeline:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.seconds: dict[str, float] = defaultdict(float)
        with self.timed("loading"):
            self.models = Models(settings)
        self.write_synopses = SynopsisWriter(self.models.synopsis, settings.synopsis, settings.runtime.decode_rows)
        self.abstract = Abstractor(self.models.abstractor, settings.abstractor, settings.runtime.decode_rows)

    def batches(self, events: Iterable[Event]) -> Iterator[list[Event]]:
        """Enough events to keep the decoder's slots full, and few enough to keep memory flat."""
        return batches(events, lambda event: len(event.articles) + SUMMARY_COST, BATCH_COST[self.models.device.type])

    def __call__(self, events: Sequence[Event], words: int) -> list[Summary]:
        articles, aligner = [originals(event) for event in events], self.models.aligner
        # A GPU's host tokenizes while it waits for the synopses; `tee` keeps the results.
        texts, early = tee(tokenize(aligner.tokenizer, [article.text for article in own]) for own in articles)
        with self.timed("synopses"):
            synopses = self.synopses(articles, chores=early)
        with self.timed("endorsement"):
            ballots = [Ballot(*parts) for parts in zip(articles, texts, synopses, strict=True)]
            endorsed = endorse(ballots, aligner, self.settings)
            documents = [self.select(candidates, words) for candidates in endorsed]
        with self.timed("abstractor"):
            summaries = self.abstract(documents, words)
        return [
            Summary(
                event_id=event.id,
                headline=choose_headline(event.articles, own.values()),
                sentences=sentences,
                time=event.time,
                sources=count_sources(event),
                article_ids=[article.id for article in event.articles],
                endorsements=[candidate.endorsement for candidate in candidates],
                pseudo_document=" ".join(passage.text for passage in document),
            )
            for event, own, candidates, document, sentences in zip(
                events, synopses, endorsed, documents, summaries, strict=True
            )
        ]

    def synopses(self, events: Sequence[Sequence[Article]], chores: Iterable[object]) -> list[dict[str, Synopsis]]:
        """For each event, its endorsers' synopses by article id."""
        endorsers = [choose_endorsers(articles, self.settings.votes.max_endorsers) for articles in events]
        written = iter(self.write_synopses([article.text for articles in endorsers for article in articles], chores))
        return [{article.id: next(written) for article in articles} for articles in endorsers]

    def select(self, candidates: Sequence[Candidate], words: int) -> list[Passage]:
        abstractor, wanted = self.models.abstractor, self.settings.pseudo_document
        settings = replace(wanted, tokens=min(wanted.tokens, abstractor.model.encoder.shape.positions))
        return pseudo_document(candidates, abstractor.tokenizer, settings, words)

    @contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[stage] += time.perf_counter() - start
