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
from endorsum.endorsement.ledes import Ledes, without_opinion
from endorsum.endorsement.select import Passage, pseudo_document
from endorsum.endorsement.tokens import tokenize
from endorsum.endorsement.votes import Ballot, Candidate, endorse
from endorsum.english.story import Boilerplate, story_sentences
from endorsum.events.copies import count_sources, originals
from endorsum.records import Article, Event, Span, Summary, Synopsis
from endorsum.summary.abstractor import Abstractor
from endorsum.summary.composition import compose
from endorsum.summary.headline import choose_headline
from endorsum.summary.models import Models
from endorsum.summary.questions import Asking, Judge
from endorsum.summary.recency import current_reports
from endorsum.summary.synopses import SynopsisWriter

# A batch's size is counted in synopses. An event's summary costs about as much as this many.
SUMMARY_COST = 6
# Prose tells one happening in a few sentences. A summary this long, of this many articles, surveys a topic.
TOPIC_WORDS = 90
TOPIC_ARTICLES = 6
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
        self.judge = Judge(self.models.check, self.models.aligner)
        self.abstract = Abstractor(writer, settings.abstractor, rows, settings.words) if writer else None

    def batches(self, events: Iterable[Event]) -> Iterator[list[Event]]:
        """Enough events to keep the decoder's slots full, and few enough to keep memory flat."""
        return batches(events, cost, BATCH_COST[self.models.device.type])

    def __call__(self, events: Sequence[Event], words: int, boilerplate: Boilerplate = ()) -> list[Summary]:
        """Running out of a GPU's memory halves this batch and all later ones."""
        summaries: list[Summary] = []
        while len(summaries) < len(events):
            batch = next(batches(events[len(summaries) :], cost, self.fitting_cost))
            try:
                summaries += self.summarize(batch, words, boilerplate)
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise
                self.fitting_cost = (sum(map(cost, batch)) + 1) // 2
        return summaries

    def summarize(self, events: Sequence[Event], words: int, boilerplate: Boilerplate) -> list[Summary]:
        candidates = self.endorse(events, boilerplate)
        with self.timed("composition"):
            chosen = self.judge.finish(self.choose_reports(own, words) for own in candidates)
        with self.timed("endorsement"):
            documents = [self.select(ledes, words) for _, ledes in chosen]
        with self.timed("abstractor"):
            # Coverage only quotes, so its events give the abstractor nothing to read.
            read = [each if method != "coverage" else [] for each, (method, _) in zip(documents, chosen, strict=True)]
            written = self.abstract(read, words) if self.abstract else [[] for _ in documents]
        with self.timed("composition"):
            parts = zip(events, candidates, chosen, documents, written, strict=True)
            return self.judge.finish(self.publish(*each, words) for each in parts)

    def endorse(self, events: Sequence[Event], boilerplate: Boilerplate) -> list[list[Candidate]]:
        aligner = self.models.aligner
        with self.timed("endorsement"):
            articles = [originals(event) for event in events]
            stories = [story_sentences(own, boilerplate) for own in articles]
        # A GPU's host tokenizes while it waits for the synopses; `tee` keeps the results.
        texts, early = tee(
            tokenize(aligner.tokenizer, [article.text for article in own], spans)
            for own, spans in zip(articles, stories, strict=True)
        )
        with self.timed("synopses"):
            synopses = self.synopses(articles, stories, chores=early)
        with self.timed("endorsement"):
            ballots = [Ballot(*parts) for parts in zip(articles, texts, synopses, strict=True)]
            return endorse(ballots, aligner, self.settings)

    def synopses(
        self, events: Sequence[Sequence[Article]], stories: Sequence[Sequence[list[Span]]], chores: Iterable[object]
    ) -> list[dict[str, Synopsis]]:
        """For each event, the synopses of its endorsers' stories by article id."""
        endorsers = []
        texts = []
        for articles, spans in zip(events, stories, strict=True):
            told = {article: own for article, own in zip(articles, spans, strict=True) if own}
            endorsers.append(choose_endorsers(list(told), self.settings.votes.max_endorsers))
            texts += [" ".join(each.text[start:end] for start, end in told[each]) for each in endorsers[-1]]
        written = iter(self.write_synopses(texts, chores))
        return [{article.id: next(written) for article in articles} for articles in endorsers]

    def choose_reports(self, candidates: Sequence[Candidate], words: int) -> Asking[tuple[str, Ledes]]:
        """The method of composition, and the articles to write from. Prose tells only the latest state."""
        ledes = Ledes(Dossier(candidates))
        method = self.settings.composition.method
        if method == "prose" and words >= TOPIC_WORDS and len(candidates) >= TOPIC_ARTICLES:
            method = "coverage"
        if method == "prose":
            ledes = yield from current_reports(without_opinion(ledes))
        return method, ledes

    def select(self, ledes: Ledes, words: int) -> list[Passage]:
        writer, settings = self.models.abstractor, self.settings.pseudo_document
        if writer is None:
            return pseudo_document(ledes, self.models.aligner.tokenizer, settings, words)
        return pseudo_document(ledes, writer.tokenizer, settings, words, writer.model.encoder.shape.positions)

    def publish(
        self,
        event: Event,
        candidates: Sequence[Candidate],
        chosen: tuple[str, Ledes],
        document: Sequence[Passage],
        beams: Sequence[Sequence[str]],
        words: int,
    ) -> Asking[Summary]:
        method, ledes = chosen
        sentences = yield from compose(method, beams, document, ledes, words)
        headline = yield from choose_headline([each.text for each in sentences], ledes.dossier, ledes.opinions)
        return Summary(
            event_id=event.id,
            headline=headline,
            sentences=sentences,
            time=event.time,
            sources=count_sources(event),
            article_ids=[article.id for article in event.articles],
            endorsements=[candidate.endorsement for candidate in candidates],
            pseudo_document=" ".join(passage.text for passage in document),
        )

    @contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[stage] += time.perf_counter() - start
