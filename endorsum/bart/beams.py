"""Beam bookkeeping in fixed-shape tensors, with no host synchronisation, so a CUDA graph can hold a step.

It follows transformers' beam search with early stopping. One beam is greedy search.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from endorsum.bart.model import ControlTokens


@dataclass(frozen=True)
class Search:
    beams: int = 4
    no_repeat_ngram: int = 3
    length_penalty: float = 2.0


def block_repeats(scores: Tensor, tokens: Tensor, lengths: Tensor, size: int) -> None:
    """Forbid each token that would repeat an n-gram. scores [slots, beams, vocabulary], in place."""
    if not 0 < size <= tokens.shape[2]:
        return
    lengths = lengths[:, None, None]
    offsets = torch.arange(tokens.shape[2], device=tokens.device)
    tail = tokens.take_along_dim((lengths - size + 1 + offsets[: size - 1]).clamp(min=0), 2)
    ngrams = tokens.unfold(2, size, 1)  # [slots, beams, starts, size]
    repeats = (ngrams[..., :-1] == tail[:, :, None]).all(-1) & (offsets[size - 1 :] < lengths)
    scores.scatter_add_(2, ngrams[..., -1], torch.where(repeats, -torch.inf, 0.0))


class Beams:
    def __init__(self, search: Search, control: ControlTokens, slots: int, longest: int, device: torch.device) -> None:
        def whole_numbers(*shape: int) -> Tensor:
            return torch.zeros(slots, *shape, dtype=torch.long, device=device)

        self.search, self.control = search, control
        self.beam = torch.arange(search.beams, device=device)
        self.tokens = whole_numbers(search.beams, longest)
        self.ancestry = whole_numbers(search.beams, longest)  # which beam wrote each position; -1 ahead
        self.scores = torch.zeros(slots, search.beams, device=device)
        self.lengths, self.min_lengths, self.max_lengths = whole_numbers(), whole_numbers(), whole_numbers()
        self.finished = whole_numbers()  # hypotheses that have ended
        self.best, self.best_lengths = whole_numbers(longest), whole_numbers()
        self.best_scores = torch.zeros(slots, device=device)
        self.done = torch.ones(slots, dtype=torch.bool, device=device)

    def start(self, slot: int, min_length: int, max_length: int) -> None:
        self.tokens[slot] = self.control.start
        self.ancestry[slot] = -1
        self.ancestry[slot, :, 0] = self.beam
        self.scores[slot] = torch.where(self.beam == 0, 0.0, -torch.inf)
        self.lengths[slot], self.min_lengths[slot], self.max_lengths[slot] = 1, min_length, max_length
        self.finished[slot], self.best_lengths[slot], self.best_scores[slot], self.done[slot] = 0, 0, -torch.inf, False

    def result(self, slot: int) -> list[int]:
        return self.best[slot, : int(self.best_lengths[slot])].tolist()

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
        scores = logits.float().log_softmax(-1).unflatten(0, (len(slots), -1))
        block_repeats(scores, self.tokens[slots], lengths, self.search.no_repeat_ngram)
        scores[..., self.control.end].masked_fill_((lengths < self.min_lengths[slots])[:, None], -torch.inf)
        scores, tokens = scores.topk(width)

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
        score, beam = (scores / lengths[:, None] ** self.search.length_penalty).max(1)
        better = (score > self.best_scores[slots]) & ~self.done[slots]
        winner = tokens.take_along_dim(beam[:, None, None], 1)[:, 0]
        self.best[slots] = torch.where(better[:, None], winner, self.best[slots])
        self.best_lengths[slots] = torch.where(better, lengths + 1, self.best_lengths[slots])
        self.best_scores[slots] = torch.where(better, score, self.best_scores[slots])
