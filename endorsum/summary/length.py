"""Whole sentences, close to a number of words."""

import re
from collections.abc import Sequence
from itertools import accumulate

from endorsum.text import ends_sentence, sentences, word_count

# bart-large-cnn leaves out the full stop of a sentence that ends in a quotation.
QUOTE_WITHOUT_STOP = re.compile(r'(?<=[^\W\d])"(?=$| (?:An?|But|He|In|It|She|The|They|This|We) )')
DOUBLED_STOP = re.compile(r"(?<=\w)\.\.$")  # another of its habits
OPEN_QUOTATION_WORDS = 10


def whole_sentences(text: str, was_cut: bool) -> list[str]:
    """Where a limit cut the text, its last full stop may be an abbreviation's, so that sentence goes too."""
    text = QUOTE_WITHOUT_STOP.sub('."', text)
    found = [DOUBLED_STOP.sub(".", sentence) for sentence in sentences(text)]
    return found[:-1] if was_cut or not ends_sentence(text) else found


def closest_opening(candidates: Sequence[str], words: int) -> Sequence[str]:
    """The first sentences, one at least, whose length is nearest to `words`.

    Ending inside a quotation counts as a miss of some words more. It is not ruled out, for some never close.
    """
    openings = list(accumulate(candidates, lambda before, sentence: f"{before} {sentence}"))
    misses = [
        abs(word_count(opening) - words) + OPEN_QUOTATION_WORDS * inside_quotation(opening) for opening in openings
    ]
    return candidates[: misses.index(min(misses)) + 1] if misses else []


def inside_quotation(text: str) -> bool:
    return (text.count('"') + text.count("“") + text.count("”") + text.count("``") + text.count("''")) % 2 == 1
