"""Words, numbers and digests of text."""

import hashlib
import json
import re
from functools import lru_cache

WORD = re.compile(r"\w+")
UNITS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
DIGITS = {word: str(value) for value, word in enumerate(UNITS, 1)}
NUMBER = re.compile(
    rf"\d+(?:[.,]\d+)*|\b(?:{'|'.join(UNITS)}|(?:thir|four|fif|six|seven|eigh|nine)teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|(?:dozen|hundred|thousand|million|billion|trillion)s?)\b"
)
INFLECTION = re.compile(r"(?<=...)(?:ing|i?e[sd]|[ey]|(?<!s)s)$")
STEM_LETTERS = 6
FUNCTION_WORDS = frozenset(
    """a about after all also an and any are as at be because been before being but by can could did do does for
    from had has have he her here him his how i if in into is it its may more most much no not of off on once one
    only or other our out over s said says she should so some such t than that the their them then there these they
    this those through to under up us very was we were what when where which while who whom why will with would you
    your""".split()  # noqa: SIM905
)


def single_spaced(text: str) -> str:
    return " ".join(text.split())


def word_count(text: str) -> int:
    return len(text.split())


def numbers(text: str) -> set[str]:
    return {DIGITS.get(number, number.replace(",", "")) for number in NUMBER.findall(text.casefold())}


def content_words(text: str) -> set[str]:
    return set(WORD.findall(text.casefold())) - FUNCTION_WORDS


def content_stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, WORD.findall(text.casefold()))) - FUNCTION_WORDS


@lru_cache(2**17)
def stem(word: str) -> str:
    """Rough and quick: a lower-case word less its inflection, cut short. Numbers and function words stay."""
    if word in FUNCTION_WORDS or not word.isalpha():
        return word
    root = INFLECTION.sub("", word)[:STEM_LETTERS]
    return word if root in FUNCTION_WORDS else root


def digest(*values: object) -> str:
    """A stable name for JSON-like values."""
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:16]
