"""A summary in one voice: the abstractor's, less what fails the checks, or else one article's opening."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise

from endorsum.endorsement.antecedents import assumed_words
from endorsum.endorsement.dossier import Dossier, Line
from endorsum.endorsement.ledes import Ledes
from endorsum.english.attribution import attribution_in
from endorsum.english.titles import bare_title
from endorsum.english.wording import ADDS, FORMALITY, GUESS, QUOTATION, can_open, continues, is_statement
from endorsum.events.copies import host_of
from endorsum.records import Origin
from endorsum.summary.citations import closest_lines, drawn_from, is_entailed
from endorsum.summary.length import longest_allowed
from endorsum.summary.questions import Asking
from endorsum.summary.recency import is_overtaken
from endorsum.summary.repeats import repeats_meaning, repeats_words
from endorsum.text import FUNCTION_WORDS, WORD, numbers, word_count

# A first sentence says what happened if it has this share of the best lede's weight.
OPENER_SHARE = 0.6
# With this share of its length, a summary needs no other beam,
ENOUGH = 0.65
# and with less than this, an opening that says more is better.
TOO_SHORT = 0.5
# Ledes all tell what happened, each in its own words, so a second one repeats the first with only this share of them.
SECOND_LEDE = 0.2
OPENING_LINES = 6
OPENINGS_TRIED = 3
# Other articles must have this share of the words that a sentence adds.
CORROBORATED = 0.35
ENOUGH_OTHER_LINES = 8
# With more, a sentence is a table.
MOST_NUMBERS = 4
NEAR_COPY = 0.95

INNER_QUOTATION_MARKS = str.maketrans('“”"', "‘’'")


@dataclass(frozen=True)
class Draft:
    """A sentence that has passed the checks, and the lines that it is drawn from."""

    text: str
    origin: Origin
    drawn: Sequence[Line]


def length_of(drafts: Sequence[Draft]) -> int:
    return sum(word_count(draft.text) for draft in drafts)


def write_prose(beams: Sequence[Sequence[str]], ledes: Ledes, words: int) -> Asking[list[Draft]]:
    """`beams` holds the sentences of each of the abstractor's texts, the best first."""
    if ledes.best_first and ledes.best_first[0].article.id in ledes.opinions:
        return as_commentary((yield from best_opening(ledes, words * 2 // 3)))
    best: list[Draft] = []
    for sentences in beams:
        mended = [as_in_source(sentence, ledes.dossier) for sentence in sentences]
        kept = yield from passing(mended, "abstractor", ledes, words)
        best = max(best, kept, key=length_of)
        if length_of(best) >= ENOUGH * words:
            break
    if length_of(best) >= TOO_SHORT * words:
        return best
    opening = yield from best_opening(ledes, words)
    return opening if len(opening) > len(best) else best


def as_in_source(sentence: str, dossier: Dossier) -> str:
    """A sentence that all but copies a line becomes that line, since what little differs is a slip of the copying."""
    for line in closest_lines(sentence, dossier)[:1]:
        if SequenceMatcher(None, sentence.lower(), line.text.lower(), autojunk=False).ratio() >= NEAR_COPY:
            return line.text
    return sentence


def as_commentary(opening: Sequence[Draft]) -> list[Draft]:
    """An opinion is published as somebody's words."""
    if not opening:
        return []
    article = opening[0].drawn[0].article
    host = host_of(article.url)
    title = bare_title(article).translate(INNER_QUOTATION_MARKS)
    words = " ".join(draft.text for draft in opening).translate(INNER_QUOTATION_MARKS)
    place = f" on {host}" if host else ""
    heading = f", headed “{title}”," if title else ""
    text = f"An article{place}{heading} says: “{words}”"
    return [Draft(text, "article", [line for draft in opening for line in draft.drawn])]


def best_opening(ledes: Ledes, words: int) -> Asking[list[Draft]]:
    for lede in ledes.best_first[:OPENINGS_TRIED]:
        story = ledes.dossier.stories[lede.article.id]
        lines = story[story.index(lede) :][: OPENING_LINES * max(1, words // 50)]
        kept = yield from passing([line.text for line in lines], "article", ledes, words)
        if kept:
            return kept
    return []


def passing(sentences: Sequence[str], origin: Origin, ledes: Ledes, words: int) -> Asking[list[Draft]]:
    """The sentences that pass, in their order. Without the first, there is no summary."""
    kept: list[Draft] = []
    for sentence in sentences:
        if kept and length_of(kept) + word_count(sentence) > longest_allowed(words):
            if length_of(kept) >= ENOUGH * words:
                break
            continue
        drawn = yield from checked(sentence, kept, ledes)
        if drawn:
            kept.append(Draft(sentence, origin, drawn))
        if not kept or length_of(kept) >= words:
            break
    return kept


def checked(sentence: str, before: Sequence[Draft], ledes: Ledes) -> Asking[list[Line]]:
    """The lines that the sentence is drawn from, if it may follow those `before`. The cheap checks come first."""
    drawn = checked_by_words(sentence, before, ledes)
    if not drawn or is_garbled(sentence, drawn, ledes.dossier):
        return []
    if (yield from repeats_meaning(sentence, [draft.text for draft in before])):
        return []
    if not (yield from is_entailed(sentence, drawn)) or (yield from is_overtaken(sentence, drawn, ledes.dossier)):
        return []
    return drawn


def is_garbled(sentence: str, drawn: Sequence[Line], dossier: Dossier) -> bool:
    """Whether it has a name that no article spells so, or two of its passages' words run together."""
    unknown = [word for word in WORD.findall(sentence) if word not in dossier.spellings]
    misspelt = [word for word in unknown if word[0].isupper() and word.lower() not in dossier.spellings]
    glued = {one + other for line in drawn for one, other in pairwise(WORD.findall(line.text))}
    return not FUNCTION_WORDS.issuperset(map(str.lower, misspelt)) or not glued.isdisjoint(unknown)


def checked_by_words(sentence: str, before: Sequence[Draft], ledes: Ledes) -> list[Line]:
    """As `checked`, as far as it needs no model."""
    if not before and not (can_open(sentence) and ledes.share_of_best(sentence) >= OPENER_SHARE):
        return []
    if not is_statement(sentence) or repeats_words(sentence, [draft.text for draft in before], ledes.dossier):
        return []
    drawn = drawn_from(sentence, ledes.dossier)
    return drawn if drawn and follows(sentence, drawn[0], before, ledes) else []


def follows(sentence: str, source: Line, before: Sequence[Draft], ledes: Ledes) -> bool:
    """Whether all that it leans on has been said, and it keeps to the subject."""
    dossier = ledes.dossier
    said = frozenset[str]().union(*(dossier.concepts(draft.text).words for draft in before))
    if any(said.isdisjoint(each) for each in assumed_words(sentence, source, dossier)):
        return False
    if not before:
        return True
    last = before[-1].drawn[0]
    words = dossier.concepts(sentence).words
    is_another_lede = source in ledes.best_first or not dossier.before(source)
    if is_another_lede and source not in before[0].drawn[:1] and len(words & said) >= SECOND_LEDE * len(words):
        return False
    is_next = last.article is source.article and last.place == source.place - 1
    if not is_corroborated(words - said, source, dossier) or len(numbers(sentence)) > MOST_NUMBERS:
        return False
    if (
        QUOTATION.match(sentence)
        or FORMALITY.search(sentence)
        or (GUESS.search(sentence) and not attribution_in(sentence))
    ):
        return False
    if continues(sentence) or ADDS.search(sentence):
        return is_next
    return is_next or not said.isdisjoint(words)


def is_corroborated(news: frozenset[str], source: Line, dossier: Dossier) -> bool:
    """What no other reporter thought worth telling is a detail. A brief report cannot show that by its silence."""
    own = dossier.stories[source.article.id]
    if len(dossier.lines) - len(own) < ENOUGH_OTHER_LINES:
        return True
    held = sum(any(line.article is not source.article for line in dossier.holders.get(word, ())) for word in news)
    return held >= CORROBORATED * len(news)
