"""The sentence in which each article says what happened, and how well the others endorse it."""

from collections import defaultdict
from datetime import datetime
from math import fsum

from endorsum.endorsement.antecedents import assumed_words
from endorsum.endorsement.dossier import Dossier, Line
from endorsum.english.days import WEEKDAY
from endorsum.english.opinion import is_opinion
from endorsum.english.states import YEAR, is_unsettled
from endorsum.english.wording import can_open
from endorsum.events.order import latest_time
from endorsum.text import content_stems

LEDE_AMONG = 4
# A later sentence must be this much better for each place, since reporters put the news first.
PLACE_DISCOUNT = 0.75
# What one article says counts for little, but decides where there is no other.
OWN_DISCOUNT = 0.9
# A lede must tell the whole story, so length counts against it only by its root. Past this, it counts in full.
LONG_LEDE = 45
OPINION_DISCOUNT = 0.3
UNTIMELY = 0.87


class Ledes:
    """`best_first` has one lede of each article that has any."""

    def __init__(self, dossier: Dossier) -> None:
        self.dossier = dossier
        self.weights = opening_weights(dossier)
        self.opinions = {each.article.id for each in dossier.candidates if is_opinion(each.article)}
        latest = latest_time(each.article for each in dossier.candidates)
        scores = {}
        for story in dossier.stories.values():
            openers = {
                line: self.score(line.text) * PLACE_DISCOUNT**place * timeliness(line, latest)
                for place, line in enumerate(story[:LEDE_AMONG])
                if can_open(line.text) and not line.starts_in_quotation and not assumed_words(line.text, line, dossier)
            }
            if openers:
                lede = max(openers, key=openers.__getitem__)
                scores[lede] = openers[lede] * (OPINION_DISCOUNT if lede.article.id in self.opinions else 1)
        self.best_first: list[Line] = sorted(scores, key=lambda line: -scores[line])

    def score(self, sentence: str) -> float:
        concepts = self.dossier.concepts(sentence)
        weight = fsum(self.weights.get(word, 0) for word in concepts.words)
        return weight / concepts.length**0.5 * min(1, LONG_LEDE / concepts.length)

    def share_of_best(self, sentence: str) -> float:
        best = self.score(self.best_first[0].text) if self.best_first else 0
        return self.score(sentence) / best if best else 1


def timeliness(line: Line, latest: datetime | None) -> float:
    """News has just happened. It is not still to come, years old, or from before the latest report."""
    time = line.article.time
    names_a_day = WEEKDAY.search(line.text) is not None
    years = [int(year) for year in YEAR.findall(line.text)]
    is_history = bool(time and years and max(years) < time.year) and not names_a_day
    is_early = bool(time and latest and time < latest)
    return UNTIMELY ** (2 * is_history + 2 * is_unsettled(line.text) + is_early + (not names_a_day))


def opening_weights(dossier: Dossier) -> dict[str, float]:
    """A word weighs as much as the titles, and the first two sentences, that hold it."""
    weights = defaultdict[str, float](float)
    for candidate in dossier.candidates:
        opening = dossier.stories[candidate.article.id][:2]
        title = content_stems(candidate.article.title or "")
        for word in [*title, *set[str]().union(*(line.concepts.words for line in opening))]:
            weights[word] += candidate.trust
    return {word: weight - OWN_DISCOUNT * min(weight, 1) for word, weight in weights.items()}


def without_opinion(ledes: Ledes) -> Ledes:
    """A columnist's sentence would read as fact, so it is used only where no report has a lede."""
    if not ledes.opinions or not ledes.best_first or ledes.best_first[0].article.id in ledes.opinions:
        return ledes
    return Ledes(Dossier([each for each in ledes.dossier.candidates if each.article.id not in ledes.opinions]))
