"""The model stages, fused: a batch of events in, their summaries out. Ray's workers and the Summarizer run it."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import tee

import torch

from endorsum.batching import batches
from endorsum.config import Settings
from endorsum.endorsement.dossier import Dossier
from endorsum.endorsement.endorsers import choose_endorsers
from endorsum.endorsement.select import Passage, pseudo_document
from endorsum.endorsement.tokens import tokenize
from endorsum.endorsement.votes import Ballot, endorse
from endorsum.events.copies import count_sources, originals
from endorsum.records import Article, Event, Summary, Synopsis
from endorsum.summary.abstractor import Abstractor
from endorsum.summary.composition import compose
from endorsum.summary.headline import choose_headline
from endorsum.summary.models import Models
from endorsum.summary.synopses import SynopsisWriter

# A batch's size is counted in synopses. An event's summary costs about as much as this many.
SUMMARY_COST = 6
BATCH_COST = {"cpu": 288, "cuda": 16_384}


def cost(event: Event) -> int:
    return len(event.articles) + SUMMARY_COST


class Pipeline:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.seconds: dict[str, float] = defaultdict(float)
        with self.timed("loading"):
            self.models = Models(settings)
        self.fitting_cost = BATCH_COST[self.models.device.type]
        self.write_synopses = SynopsisWriter(self.models.synopsis, settings.synopsis, settings.runtime.decode_rows)
        writer, rows = self.models.abstractor, settings.runtime.decode_rows
        self.abstract = Abstractor(writer, settings.abstractor, rows, settings.words) if writer else None

    def batches(self, events: Iterable[Event]) -> Iterator[list[Event]]:
        """Enough events to keep the decoder's slots full, and few enough to keep memory flat."""
        return batches(events, cost, BATCH_COST[self.models.device.type])

    def __call__(self, events: Sequence[Event], words: int) -> list[Summary]:
        """Running out of a GPU's memory halves this batch and all later ones."""
        summaries: list[Summary] = []
        while len(summaries) < len(events):
            batch = next(batches(events[len(summaries) :], cost, self.fitting_cost))
            try:
                summaries += self.summarize(batch, words)
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise
                self.fitting_cost = (sum(map(cost, batch)) + 1) // 2
        return summaries

    def summarize(self, events: Sequence[Event], words: int) -> list[Summary]:
        articles, aligner = [originals(event) for event in events], self.models.aligner
        # A GPU's host tokenizes while it waits for the synopses; `tee` keeps the results.
        texts, early = tee(tokenize(aligner.tokenizer, [article.text for article in own]) for own in articles)
        with self.timed("synopses"):
            synopses = self.synopses(articles, chores=early)
        with self.timed("endorsement"):
            ballots = [Ballot(*parts) for parts in zip(articles, texts, synopses, strict=True)]
            dossiers = [Dossier(candidates) for candidates in endorse(ballots, aligner, self.settings)]
            documents = [self.select(dossier, words) for dossier in dossiers]
        with self.timed("abstractor"):
            written = self.abstract(documents, words) if self.abstract else [[] for _ in documents]
        with self.timed("composition"):
            return [self.publish(*parts, words) for parts in zip(events, dossiers, documents, written, strict=True)]

    def synopses(self, events: Sequence[Sequence[Article]], chores: Iterable[object]) -> list[dict[str, Synopsis]]:
        """For each event, its endorsers' synopses by article id."""
        endorsers = [choose_endorsers(articles, self.settings.votes.max_endorsers) for articles in events]
        written = iter(self.write_synopses([article.text for articles in endorsers for article in articles], chores))
        return [{article.id: next(written) for article in articles} for articles in endorsers]

    def select(self, dossier: Dossier, words: int) -> list[Passage]:
        writer, settings = self.models.abstractor, self.settings.pseudo_document
        if writer is None:
            return pseudo_document(dossier, self.models.aligner.tokenizer, settings, words)
        return pseudo_document(dossier, writer.tokenizer, settings, words, writer.model.encoder.shape.positions)

    def publish(
        self, event: Event, dossier: Dossier, document: Sequence[Passage], written: Sequence[str], words: int
    ) -> Summary:
        endorsements = [candidate.endorsement for candidate in dossier.candidates]
        quotes = [passage.text for passage in document]
        sentences = compose(written, quotes, dossier, words, self.settings.composition)
        synopses = [each.synopsis for each in endorsements if each.synopsis]
        return Summary(
            event_id=event.id,
            headline=choose_headline(event.articles, synopses, " ".join(each.text for each in sentences)),
            sentences=sentences,
            time=event.time,
            sources=count_sources(event),
            article_ids=[article.id for article in event.articles],
            endorsements=endorsements,
            pseudo_document=" ".join(quotes),
        )

    @contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[stage] += time.perf_counter() - start
