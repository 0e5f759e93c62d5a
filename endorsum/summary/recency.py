"""The latest state wins: over whole articles that a development has overtaken, and over single sentences."""

from collections.abc import Sequence
from datetime import datetime
from itertools import islice

from endorsum.endorsement.dossier import Dossier, Line
from endorsum.endorsement.ledes import Ledes
from endorsum.english.states import REVISION, YEAR, is_unsettled, revises_toll, tolls
from endorsum.summary.check import Inference
from endorsum.summary.citations import closest_lines
from endorsum.summary.questions import Asking
from endorsum.text import content_stems

# Sentences that merely differ get up to half of this.
CONTRADICTED = 0.9
# A later lede is about the event if the other articles open with this share of its words.
ON_TOPIC = 0.3
OPENING_LINES = 3
# They must know one of its first words too, or it is a side story about somebody else.
SUBJECT_WORDS = 6
LATEST_TRIED = 2
EARLIER_TRIED = 2
# A later sentence is about the same matter if it has this share of the words.
SAME_MATTER = 0.4


def current_reports(ledes: Ledes) -> Asking[Ledes]:
    """Without the articles from before the latest development, however many they are."""
    dossier = ledes.dossier
    dated = [lede for lede in ledes.best_first if lede.article.time]
    latest_first = sorted(dated, key=time_of, reverse=True)[: 10 * LATEST_TRIED]
    for late in islice((lede for lede in latest_first if is_on_topic(lede, dossier)), LATEST_TRIED):
        earlier = [lede for lede in dated if time_of(lede) < time_of(late)]
        news = new_words(late, dossier)
        for early in earlier[:EARLIER_TRIED]:
            if (yield from overturns(late, early, news, dossier)):
                return Ledes(since(late, dossier))
    return ledes


def is_on_topic(lede: Line, dossier: Dossier) -> bool:
    others = [story for story in dossier.stories.values() if story and story[0].article is not lede.article]
    known = frozenset[str]().union(*(line.concepts.words for story in others for line in story[:OPENING_LINES]))
    return bool(subject_of(lede) & known) and len(lede.concepts.words & known) >= max(
        3, ON_TOPIC * len(lede.concepts.words)
    )


def subject_of(line: Line) -> frozenset[str]:
    return content_stems(" ".join(line.text.split()[:SUBJECT_WORDS]))


def since(development: Line, dossier: Dossier) -> Dossier:
    times = ((each, each.article.time) for each in dossier.candidates)
    return Dossier([each for each, time in times if time and time >= time_of(development)])


def time_of(line: Line) -> datetime:
    assert line.article.time
    return line.article.time


def new_words(late: Line, dossier: Dossier) -> frozenset[str]:
    """Those of its words that no earlier report has."""
    earlier = (line for line in dossier.lines if line.article.time and time_of(line) < time_of(late))
    return late.concepts.words.difference(*(line.concepts.words for line in earlier))


def overturns(late: Line, early: Line, news: frozenset[str], dossier: Dossier) -> Asking[bool]:
    if tolls(late.text) and tolls(early.text):
        return revises_toll(late.text, early.text)
    following = dossier.stories[early.article.id][len(dossier.before(early)) :][:3]
    was_unsettled = any(is_unsettled(line.text) for line in following)
    if news and is_unsettled(early.text) and not is_unsettled(late.text):
        return True
    # What a title and its lede agree on is what the article is there to tell.
    if was_unsettled and len(news & content_stems(late.article.title or "")) >= 2:
        return True
    return (yield Inference(late.text, early.text)).contradicts >= CONTRADICTED


def is_overtaken(sentence: str, drawn: Sequence[Line], dossier: Dossier) -> Asking[bool]:
    """Only a report that is later than all that the sentence is `drawn` from can overtake it."""
    times = [line.article.time for line in drawn if line.article.time]
    if not times:
        return False
    last = max(times)
    later = {line for line in dossier.lines if line.article.time and line.article.time > last}
    if not later:
        return False
    if tolls(sentence):
        # A toll beside another year is that of another disaster.
        years = {*YEAR.findall(sentence), str(last.year)}
        reported = [line.text for line in later if tolls(line.text) and years.issuperset(YEAR.findall(line.text))]
        is_confirmed = any(tolls(sentence)[0] in tolls(text) and not REVISION.search(text) for text in reported)
        if not is_confirmed and any(revises_toll(text, sentence) for text in reported):
            return True
    words = dossier.concepts(sentence).words
    retold = next((line for line in closest_lines(sentence, dossier) if line in later), None)
    if (
        retold is None
        or retold.text == sentence
        or len(words & retold.concepts.words) < max(2, SAME_MATTER * len(words))
    ):
        return False
    if is_unsettled(sentence) and not is_unsettled(retold.text) and subject_of(retold) & words:
        return True
    return (yield Inference(retold.text, sentence)).contradicts >= CONTRADICTED
