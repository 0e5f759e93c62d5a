"""The segments that an event's synopses endorse, for many events in a pass of the aligner."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch.nn.functional import pad

from endorsum.batching import batches
from endorsum.config import Settings, VoteSettings
from endorsum.endorsement.align import Aligner, Pairing
from endorsum.endorsement.endorsers import may_vote
from endorsum.endorsement.segments import best_runs
from endorsum.endorsement.tokens import Tokenized, tokenize
from endorsum.events.trust import trust_in
from endorsum.records import Article, Endorsement, Segment, Span, Synopsis

# Articles are embedded this many tokens at a time, so that memory does not grow with the event.
TOKENS_AT_ONCE = {"cpu": 16_384, "cuda": 131_072}


@dataclass(frozen=True)
class Ballot:
    """An event's articles in chronological order, their tokens, and the endorsers' synopses by article id."""

    articles: Sequence[Article]
    texts: Sequence[Tokenized]
    synopses: Mapping[str, Synopsis]

    @cached_property
    def endorsers(self) -> list[int]:
        return [place for place, article in enumerate(self.articles) if article.id in self.synopses]


@dataclass(frozen=True)
class Share:
    """The articles at `places` of the ballot with this number."""

    ballot: int
    places: Sequence[int]
    pairing: Pairing


@dataclass(frozen=True)
class Candidate:
    """An article with its sentences and what is endorsed in them."""

    article: Article
    sentences: Sequence[Span]
    endorsement: Endorsement
    trust: float = 1.0


def endorse(ballots: Sequence[Ballot], aligner: Aligner, settings: Settings) -> list[list[Candidate]]:
    """Each event's articles with their segments. Small events share a pass of the aligner; large ones take several."""
    limit = TOKENS_AT_ONCE[aligner.device.type]
    shares = (share for number, ballot in enumerate(ballots) for share in divide(number, ballot, aligner, limit))
    candidates: list[list[Candidate]] = [[] for _ in ballots]
    for batch in batches(shares, lambda share: count_tokens(share.pairing.articles), limit):
        for share, runs in zip(batch, find_runs([share.pairing for share in batch], aligner, settings), strict=True):
            candidates[share.ballot] += cast_votes(ballots[share.ballot], share.places, runs, settings.votes)
    return candidates


def count_tokens(texts: Sequence[Tokenized]) -> int:
    return sum(len(text.offsets) for text in texts)


def divide(number: int, ballot: Ballot, aligner: Aligner, limit: int) -> Iterator[Share]:
    synopses = tokenize(aligner.tokenizer, [ballot.synopses[ballot.articles[at].id].text for at in ballot.endorsers])
    limit = max(limit, 8 * count_tokens(synopses))  # every share embeds the synopses again
    for places in batches(range(len(ballot.texts)), lambda place: len(ballot.texts[place].offsets), limit):
        yield Share(number, places, Pairing([ballot.texts[place] for place in places], synopses))


def find_runs(pairings: Sequence[Pairing], aligner: Aligner, settings: Settings) -> list[np.ndarray]:
    """Each pairing's `best_runs`, from one search over them all."""
    scores = aligner.scores(pairings)
    widest = max(each.shape[1] for each in scores)
    table = torch.cat([pad(each, (0, widest - each.shape[1]), value=aligner.delta - 1) for each in scores])
    lengths = [len(tokens) for pairing in pairings for article in pairing.articles for tokens in article.tokens]
    runs = best_runs(table, lengths, aligner.delta, settings.alignment.min_segment_tokens)
    firsts = np.cumsum([0, *map(len, scores[:-1])])
    parts = np.split(runs, np.searchsorted(firsts.searchsorted(runs[:, 1], "right"), np.arange(2, len(firsts) + 1)))
    return [part - (0, first, first) for part, first in zip(parts, firsts, strict=True)]


def cast_votes(ballot: Ballot, places: Sequence[int], runs: np.ndarray, settings: VoteSettings) -> Iterator[Candidate]:
    """`runs` count the tokens of the articles at `places`, end to end."""
    offsets = [ballot.texts[place].offsets for place in places]
    spans, (synopses, firsts, afters) = np.concatenate(offsets), runs.T
    voted = np.repeat(places, list(map(len, offsets)))[firsts]
    voters = np.array(ballot.endorsers)[synopses]
    rows = np.stack([voted, spans[firsts, 0], spans[afters - 1, 1], voters])[:, may_vote(voters, voted, settings)]
    segments: dict[int, list[Segment]] = {place: [] for place in places}
    for place, start, end, voter in zip(*rows.tolist(), strict=True):
        segments[place].append(Segment(start, end, ballot.articles[voter].id))
    for place, own in segments.items():
        article = ballot.articles[place]
        yield Candidate(
            article,
            ballot.texts[place].sentences,
            Endorsement(article.id, ballot.synopses.get(article.id), own),
            trust_in(article, settings.trust),
        )
