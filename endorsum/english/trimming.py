"""Shorter forms of a sentence that say no more than it does."""

import re

from endorsum.english.attribution import HEDGE, VERB
from endorsum.english.wording import outside_quotations

ASIDES = [
    re.compile(r" \([^()]*\)"),
    re.compile(r" (?:--|—|–|_) [^—–_]*? (?:--|—|–|_)(?= )"),
    re.compile(r", (?:who|which|whose|where) [^,]*,(?= (?!(?:an?|the|and|or|but) )[a-z])"),
    re.compile(r", (?:who|which|whose|where) [^,]*(?=\.$)"),
    re.compile(r"(?<=[a-z]), \d\d?,(?= [a-z])"),
]
CONNECTIVE = re.compile(r"^(?:But|And|Yet|Meanwhile,|However,|Still,|Also,|In addition,) (\w)")
# Only those who report what happened. A party to the matter stays with its words.
REPORTER = r"(?:officials?|police|authorities|witnesses|spokes\w+|media|agency|radio|television|newspaper|reports?)"
CLOSING_SOURCE = re.compile(rf", (?:[\w.'-]+ ){{0,5}}{REPORTER} (?:said|say|reported)(?: (?:here|on|\w+day))*(?=\.$)")


def without_asides(sentence: str) -> str:
    sentence = CONNECTIVE.sub(lambda opening: opening[1].upper(), sentence)
    for aside in ASIDES:
        for match in reversed(list(aside.finditer(sentence))):
            if outside_quotations(sentence)[match.start() : match.end()] == match[0] and not qualifies(match[0]):
                sentence = sentence[: match.start()] + sentence[match.end() :]
    return sentence


def qualifies(aside: str) -> bool:
    """Whether it says who claims the rest, or doubts it."""
    return bool(VERB.search(aside) or HEDGE.search(aside) or re.search(r"\b(?:not|no|never)\b", aside))


def without_source(sentence: str) -> str:
    return CLOSING_SOURCE.sub("", sentence) if outside_quotations(sentence) == sentence else sentence
