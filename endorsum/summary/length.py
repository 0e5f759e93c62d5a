"""Whole sentences, close to a number of words."""

from collections.abc import Sequence
from itertools import accumulate

from endorsum.english.sentences import ends_sentence, written_sentences
from endorsum.english.wording import inside_quotation
from endorsum.text import word_count

OPEN_QUOTATION_WORDS = 10
# How far past its length a summary may run, as a share of it.
OVERRUN = 0.25


def whole_sentences(text: str, source: str, was_cut: bool) -> list[str]:
    """Where a limit cut the text, its last full stop may be an abbreviation's, so that sentence goes too."""
    found = written_sentences(text, source)
    return found[:-1] if was_cut or (found and not ends_sentence(found[-1])) else found


def closest_opening(candidates: Sequence[str], words: int) -> Sequence[str]:
    """The first sentences, one at least, whose length is nearest to `words`.

    Ending inside a quotation counts as a miss of some words more. It is not ruled out, for some never close.
    """
    openings = list(accumulate(candidates, lambda before, sentence: f"{before} {sentence}"))
    misses = [
        abs(word_count(opening) - words) + OPEN_QUOTATION_WORDS * inside_quotation(opening) for opening in openings
    ]
    return candidates[: misses.index(min(misses)) + 1] if misses else []


def longest_allowed(words: int) -> float:
    return words + max(OVERRUN * words, 4)
