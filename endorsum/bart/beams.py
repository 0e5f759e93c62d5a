"""Beam bookkeeping in fixed-shape tensors, with no host synchronisation, so a CUDA graph can hold a step.

It follows transformers' beam search with early stopping. One beam is greedy search.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from endorsum.bart.model import ControlTokens

NO_TOKEN = -1
Ranking = Callable[[Tensor, Tensor, int], tuple[Tensor, Tensor]]  # as `best_tokens`


@dataclass(frozen=True)
class Search:
    beams: int = 4
    no_repeat_ngram: int = 3
    length_penalty: float = 2.0


def repeating_tokens(tokens: Tensor, lengths: Tensor, size: int) -> Tensor:
    """The tokens that would repeat an n-gram, among NO_TOKEN: [slots, beams, any number]."""
    if not 0 < size <= tokens.shape[2]:
        return tokens[..., :0]
    lengths = lengths[:, None, None]
    offsets = torch.arange(tokens.shape[2], device=tokens.device)
    tail = tokens.take_along_dim((lengths - size + 1 + offsets[: size - 1]).clamp(min=0), 2)
    ngrams = tokens.unfold(2, size, 1)  # [slots, beams, starts, size]
    repeats = (ngrams[..., :-1] == tail[:, :, None]).all(-1) & (offsets[size - 1 :] < lengths)
    return torch.where(repeats, ngrams[..., -1], NO_TOKEN)


def best_tokens(logits: Tensor, forbidden: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Each row's likeliest tokens that are not forbidden, after their log-probabilities. Nothing is renormalised."""
    scores = logits.float().log_softmax(1)
    scores.scatter_add_(1, forbidden.clamp(min=0), torch.where(forbidden == NO_TOKEN, 0.0, -torch.inf))
    return scores.topk(count)


class Beams:
    def __init__(
        self, search: Search, control: ControlTokens, rank: Ranking, slots: int, longest: int, device: torch.device
    ) -> None:
        def whole_numbers(*shape: int) -> Tensor:
            return torch.zeros(slots, *shape, dtype=torch.long, device=device)

        self.search, self.control, self.rank = search, control, rank
        self.beam = torch.arange(search.beams, device=device)
        self.tokens = whole_numbers(search.beams, longest)
        self.ancestry = whole_numbers(search.beams, longest)  # which beam wrote each position; -1 ahead
        self.scores = torch.zeros(slots, search.beams, device=device)
        self.lengths, self.min_lengths, self.max_lengths = whole_numbers() + 1, whole_numbers(), whole_numbers()
        self.finished = whole_numbers()  # hypotheses that have ended
        self.best = whole_numbers(search.beams, longest)  # the best of those, in order
        self.best_lengths = whole_numbers(search.beams)
        self.best_scores = torch.zeros(slots, search.beams, device=device)
        self.done = torch.ones(slots, dtype=torch.bool, device=device)

    def start(self, slots: Tensor, min_lengths: Tensor, max_lengths: Tensor) -> None:
        for state, value in (
            (self.tokens, self.control.start),
            (self.ancestry, -1),
            (self.lengths, 1),
            (self.finished, 0),
            (self.best_lengths, 0),
            (self.best_scores, -torch.inf),
            (self.done, False),
        ):
            state.index_fill_(0, slots, value)
        self.ancestry[slots, :, 0] = self.beam
        self.scores[slots] = torch.where(self.beam == 0, 0.0, -torch.inf)
        self.min_lengths[slots], self.max_lengths[slots] = min_lengths, max_lengths

    def results(self, slots: Tensor) -> list[list[list[int]]]:
        """Each slot's finished hypotheses, the best first."""
        rows = zip(self.best[slots].tolist(), self.best_lengths[slots].tolist(), strict=True)
        return [[tokens[:length] for tokens, length in zip(*row, strict=True) if length] for row in rows]

    def advance(self, slots: Tensor, logits: Tensor) -> None:
        """Extend the beams of `slots` by one token. Slots that are done keep their length and result."""
        beams, lengths = self.search.beams, self.lengths[slots]
        scores, parents, chosen = self.candidates(slots, logits)
        position = lengths[:, None, None].expand(-1, 2 * beams, 1)
        tokens = self.tokens[slots].take_along_dim(parents[..., None], 1).scatter_(2, position, chosen[..., None])
        ends = chosen == self.control.end
        self.finish(slots, tokens[:, :beams], scores[:, :beams].masked_fill(~ends[:, :beams], -torch.inf))

        self.scores[slots], kept = scores.masked_fill(ends, -torch.inf).topk(beams)
        self.tokens[slots] = tokens.take_along_dim(kept[..., None], 1)
        ancestry = self.ancestry[slots].take_along_dim(parents.gather(1, kept)[..., None], 1)
        self.ancestry[slots] = ancestry.scatter_(2, position[:, :beams], self.beam[:, None].expand(len(slots), -1, 1))
        done = (self.finished[slots] >= beams) | (lengths + 1 >= self.max_lengths[slots])
        self.done[slots] = done
        self.lengths[slots] = lengths + ~done

    def candidates(self, slots: Tensor, logits: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Score, parent beam and token of the best continuations: each [slots, 2 * beams]."""
        width, lengths = 2 * self.search.beams, self.lengths[slots]
        repeating = repeating_tokens(self.tokens[slots], lengths, self.search.no_repeat_ngram)
        early_end = torch.where(lengths < self.min_lengths[slots], self.control.end, NO_TOKEN)
        forbidden = torch.cat([repeating, early_end[:, None, None].expand(-1, self.search.beams, 1)], 2)
        scores, tokens = (
            rows.unflatten(0, (len(slots), -1)) for rows in self.rank(logits, forbidden.flatten(0, 1), width)
        )

        # Forcing a token here, not over the vocabulary, saves a pass over the largest tensor.
        last = (lengths + 1 == self.max_lengths[slots])[:, None, None]
        forced = last | (lengths == 1)[:, None, None]
        certain = torch.where(torch.arange(width, device=slots.device) == 0, 0.0, -torch.inf)
        scores = torch.where(forced, certain, scores) + self.scores[slots][..., None]
        tokens = torch.where(forced, torch.where(last, self.control.end, self.control.first), tokens)

        scores, best = scores.flatten(1).topk(width)
        return scores, best // width, tokens.flatten(1).gather(1, best)

    def finish(self, slots: Tensor, tokens: Tensor, scores: Tensor) -> None:
        """Count the hypotheses that just ended (the others score -inf) and keep the best so far."""
        lengths = self.lengths[slots]
        self.finished[slots] += scores.isfinite().sum(1)
        scores = scores / lengths[:, None] ** self.search.length_penalty
        scores = scores.masked_fill(self.done[slots][:, None], -torch.inf)
        new_lengths = (lengths[:, None] + 1) * scores.isfinite()
        # Stable, so that of two equal hypotheses the earlier stays ahead.
        ranked, order = torch.cat([self.best_scores[slots], scores], 1).sort(dim=1, descending=True, stable=True)
        kept = order[:, : self.search.beams]
        self.best[slots] = torch.cat([self.best[slots], tokens], 1).take_along_dim(kept[..., None], 1)
        self.best_lengths[slots] = torch.cat([self.best_lengths[slots], new_lengths], 1).gather(1, kept)
        self.best_scores[slots] = ranked[:, : self.search.beams]
