"""Whole sentences, close to a number of words."""

import re
from collections.abc import Sequence
from itertools import accumulate

from endorsum.text import ends_sentence, sentences, word_count

# bart-large-cnn leaves out the full stop of a sentence that ends in a quotation.
QUOTE_WITHOUT_STOP = re.compile(r'(?<=[^\W\d])"(?=$| (?:An?|But|He|In|It|She|The|They|This|We) )')


def whole_sentences(text: str, was_cut: bool) -> list[str]:
    """Where a limit cut the text, its last full stop may be an abbreviation's, so that sentence goes too."""
    text = QUOTE_WITHOUT_STOP.sub('."', text)
    found = sentences(text)
    return found[:-1] if was_cut or not ends_sentence(text) else found


def closest_opening(candidates: Sequence[str], words: int) -> Sequence[str]:
    """The first sentences, one at least, whose length is nearest to `words`.

    It ends inside a quotation only where there is no other place to end.
    """
    openings = list(accumulate(candidates, lambda before, sentence: f"{before} {sentence}"))
    ranks = [(inside_quotation(opening), abs(word_count(opening) - words)) for opening in openings]
    return candidates[: ranks.index(min(ranks)) + 1] if ranks else []


def inside_quotation(text: str) -> bool:
    return (text.count('"') + text.count("“") + text.count("”") + text.count("``") + text.count("''")) % 2 == 1
