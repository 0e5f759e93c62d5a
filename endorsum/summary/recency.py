"""Whether a later report has overtaken a sentence: a figure has changed, or what was forecast has happened."""

import re
from collections.abc import Iterator, Sequence

from endorsum.endorsement.dossier import Dossier, Line
from endorsum.summary.citations import numbers

# Counts, and not years, days of the month or ages.
COUNT = r"(?<![\w.,$-])(?!(?:19|20)\d\d\b)(\d+(?:,\d{3})*)(?![\w-]|[.,]\d)"
TOLLS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{COUNT}(?: [a-z]+){{0,4}} (?:dead|died|killed|deaths)\b",
        rf"\b(?:kill(?:ed|ing|s)|(?:death )?toll(?: [a-z]+){{0,6}} (?:to|at))(?: [a-z]+){{0,2}} {COUNT}",
    )
]
FORECAST = re.compile(r"\b(?:will|(?:expected|forecast|due|set|scheduled|likely|about|is|are) to)\b")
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
        reported = {count for line in later for count in tolls(line.text)}
        if toll not in reported and max(reported, default=0) > toll:
            return True
    words = {word for word in dossier.concepts(sentence).words if not numbers(word)}
    retold = [line.text for line in later if len(words & line.concepts.words) >= max(2, SAME_FACT * len(words))]
    return any(
        (forecasts and not FORECAST.search(text)) or (figures - numbers(text) and numbers(text) - figures)
        for text in retold
    )


def tolls(text: str) -> Iterator[int]:
    counts = (count.replace(",", "") for pattern in TOLLS for count in pattern.findall(text))
    return map(int, counts)
