"""What a later report can overtake: a death toll, a state that goes on, and a forecast."""

import re
from functools import lru_cache

from endorsum.english.wording import outside_quotations
from endorsum.text import DIGITS, content_stems

SAME_FACT = 0.5

YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d\b")
# Counts, and not years or ages.
COUNT = (
    rf"(?<![\w.,$-])(?!{YEAR.pattern})(\d{{1,9}}(?:,\d{{3}}){{0,3}}|(?ai:{'|'.join(DIGITS)}))(?![\w-]|[.,]\d| years?\b)"
)
VICTIMS = rf" (?:at least|an?|the|\d+|{'|'.join(DIGITS)})\b"
TOLLS = [
    re.compile(
        rf"(?<!Covid ){COUNT}(?: (?!and\b|hurt|injured|wounded)[a-z]+){{0,4}} (?:dead|died|deaths|"
        rf"killed(?!{VICTIMS}))\b"
    ),
    re.compile(rf"\b(?:[Kk]ill(?:ed|ing|s)|toll(?: [a-z]+){{0,6}} (?:to|at))(?: [a-z]+){{0,2}} {COUNT}"),
]
REVISION = re.compile(
    r"\b(?:revis|correct|lower|down from|not \w+ as|(?:first|earlier|initially|previously) (?:report|said|thought))"
)
UNSETTLED = re.compile(
    r"\b(?:will|(?:plans?|intends?) (?:to|an?)|remains?|continues?|(?:expected|forecast|due|set|scheduled|likely|"
    r"about|decided|poised|headed) to|"
    r"(?:is|are)(?: \w+)? (?:\w+ing|trapped|unknown|feared|closed|shut|in|on|under|at large|to)|"
    r"(?:has|have) (?:been \w+ing|gone missing|not|yet to))\b"
)


@lru_cache(2**14)
def tolls(text: str) -> list[int]:
    return [int(DIGITS.get(count.lower(), count.replace(",", ""))) for each in TOLLS for count in each.findall(text)]


def revises_toll(late: str, early: str) -> bool:
    """A lower toll may be a part of the whole, so it counts only as a correction or in much the same words."""
    if not tolls(late) or not tolls(early) or tolls(late)[0] in tolls(early):
        return False
    words = content_stems(late) - content_stems("killed died dead people")
    is_same_fact = len(words & content_stems(early)) >= SAME_FACT * len(words)
    return tolls(late)[0] > max(tolls(early)) or is_same_fact or REVISION.search(late) is not None


def is_unsettled(sentence: str) -> bool:
    """Whether it tells of something that is still going on, or yet to come."""
    return UNSETTLED.search(outside_quotations(sentence)) is not None
