"""Whether a later report has overtaken a sentence: a figure has changed, or what was forecast has happened."""

import re
from collections.abc import Sequence
from functools import lru_cache

from endorsum.endorsement.dossier import Dossier, Line
from endorsum.text import DIGITS, FUNCTION_WORDS, WORD, numbers, stem

YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d\b")
# Counts, and not years or ages.
COUNT = (
    rf"(?<![\w.,$-])(?!{YEAR.pattern})(\d{{1,9}}(?:,\d{{3}}){{0,3}}|(?i:{'|'.join(DIGITS)}))(?![\w-]|[.,]\d| years?\b)"
)
TOLLS = [
    re.compile(rf"{COUNT}(?: [a-z]+){{0,4}} (?:dead|died|killed|deaths)\b"),
    re.compile(rf"\b(?:[Kk]ill(?:ed|ing|s)|toll(?: [a-z]+){{0,6}} (?:to|at))(?: [a-z]+){{0,2}} {COUNT}"),
]
FORECAST = re.compile(r"\b(?:will|(?:expected|forecast|due|set|scheduled|likely|about|is|are) to)\b")
UNSETTLED = re.compile(rf"{FORECAST.pattern}|\b(?:would|could|may|might|if|plan\w*|hopes?|intends?|expects?|next)\b")
# Two sentences that share this much of one's other content words tell the same fact.
SAME_FACT = 0.6


def is_overtaken(sentence: str, support: Sequence[Line], dossier: Dossier) -> bool:
    """Only a report that is later than all of the sentence's `support` can overtake it."""
    figures, forecasts = numbers(sentence), FORECAST.search(sentence)
    times = [
        line.article.time for line in support if line.article.time and (not forecasts or FORECAST.search(line.text))
    ]
    if not times or not (figures or forecasts):
        return False
    last = max(times)
    later = [line for line in dossier.lines if line.article.time and line.article.time > last]
    if toll := max(tolls(sentence), default=0):
        # A toll beside another year is that of another disaster.
        years = {*YEAR.findall(sentence), str(last.year)}
        reported = {count for line in later for count in tolls(line.text) if years.issuperset(YEAR.findall(line.text))}
        if toll not in reported and max(reported, default=0) > toll:
            return True
    words = {word for word in dossier.concepts(sentence).words if not numbers(word)}
    if forecasts and len(deed := first_content_words(sentence[forecasts.end() :])) == 2:
        done = (line for line in later if deed <= line.concepts.words and len(words & line.concepts.words) >= 4)
        if not all(UNSETTLED.search(line.text) for line in done):
            return True
    retold = [line.text for line in later if len(words & line.concepts.words) >= max(3, SAME_FACT * len(words))]
    return any(
        (forecasts and not UNSETTLED.search(text)) or (figures - numbers(text) and numbers(text) - figures)
        for text in retold
    )


def first_content_words(text: str) -> set[str]:
    """After "will", these two say what is forecast."""
    return set([stem(word) for word in WORD.findall(text.casefold()) if word not in FUNCTION_WORDS][:2])


@lru_cache(2**14)
def tolls(text: str) -> list[int]:
    return [int(DIGITS.get(count.lower(), count.replace(",", ""))) for each in TOLLS for count in each.findall(text)]
