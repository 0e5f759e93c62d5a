"""What the abstractor learns to write from an event: its references, or the opening of a source that is held out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from endorsum.endorsement.dossier import Dossier, Line
from endorsum.endorsement.ledes import Ledes
from endorsum.endorsement.select import Passage
from endorsum.endorsement.votes import Candidate
from endorsum.english.sentences import sentences
from endorsum.events.copies import publisher_of
from endorsum.summary.citations import names
from endorsum.summary.prose import Draft, checked_by_words, length_of
from endorsum.text import content_stems, numbers, single_spaced

# The pseudo-document must hold this share of a sentence's words.
IN_VIEW = 0.75
# A line that stands in has this many of the text's unsaid words, and at most this share of said ones.
LEAST_TOLD = 2
MOST_SAID = 0.3
# For the first sentence only a lede stands in, and only with this share of its words.
SAME_OPENER = 0.45
MOST_HELD_OUT_SOURCES = 3
OPENING_LINES = 3


@dataclass(frozen=True)
class Lesson:
    """The articles to read, and the texts to write from them."""

    ledes: Ledes
    texts: Sequence[str]
    is_opening: bool = False


def with_references(candidates: Sequence[Candidate], references: Sequence[str]) -> Iterator[Lesson]:
    yield Lesson(Ledes(Dossier(candidates)), references)


def with_sources_held_out(candidates: Sequence[Candidate]) -> Iterator[Lesson]:
    """Every article of the source goes, and with them their votes."""
    whole = Ledes(Dossier(candidates))
    best_of_source = {publisher_of(lede.article): lede for lede in reversed(whole.best_first)}
    for lede in [each for each in whole.best_first if each in best_of_source.values()][:MOST_HELD_OUT_SOURCES]:
        others = Dossier([each for each in candidates if publisher_of(each.article) != publisher_of(lede.article)])
        story = whole.dossier.stories[lede.article.id]
        opening = " ".join(line.text for line in story[story.index(lede) :][:OPENING_LINES])
        if others.lines:
            yield Lesson(Ledes(others), [opening], is_opening=True)


def supported_target(text: str, document: Sequence[Passage], ledes: Ledes, words: int) -> str:
    """The text's sentences that could be published from this pseudo-document.

    In place of any other stands the line that tells the most of it. Else the model would learn to invent, or to stop.
    """
    lines = [passage.line for passage in document if passage.line]
    wanted = content_stems(text)
    drafts: list[Draft] = []
    for sentence in sentences(single_spaced(text)):
        draft = as_written(sentence, drafts, lines, ledes) or stand_in(sentence, wanted, drafts, lines, ledes)
        drafts += [draft] if draft else []
        if not drafts or length_of(drafts) >= words:
            break
    while drafts and length_of(drafts) < words and (draft := stand_in("", wanted, drafts, lines, ledes)):
        drafts.append(draft)
    return " ".join(draft.text for draft in drafts)


def as_written(sentence: str, before: Sequence[Draft], lines: Sequence[Line], ledes: Ledes) -> Draft | None:
    drawn = checked_by_words(sentence, before, ledes)
    read = frozenset[str]().union(*(line.concepts.words for line in lines))
    words = content_stems(sentence)
    is_in_view = len(words & read) >= IN_VIEW * len(words) and names(sentence, ledes.dossier) <= read
    has_numbers = numbers(sentence) <= numbers(" ".join(line.text for line in lines))
    return Draft(sentence, "given", drawn) if drawn and is_in_view and has_numbers else None


def stand_in(
    sentence: str, wanted: frozenset[str], before: Sequence[Draft], lines: Sequence[Line], ledes: Ledes
) -> Draft | None:
    """The line with the most `wanted` words that are still unsaid, for its length. The sentence's own count twice."""
    unsaid = wanted.difference(*(content_stems(draft.text) for draft in before))
    own = unsaid & content_stems(sentence)

    def gain(line: Line) -> float:
        return (len(unsaid & line.concepts.words) + len(own & line.concepts.words)) / line.concepts.length**0.5

    telling = [line for line in lines if len(unsaid & line.concepts.words) >= LEAST_TOLD]
    if before:
        said = content_stems(" ".join(draft.text for draft in before))
        telling = [line for line in telling if len(said & line.concepts.words) <= MOST_SAID * len(line.concepts.words)]
    else:
        telling = [line for line in ledes.best_first if line in lines]
        telling = [line for line in telling if len(own & line.concepts.words) >= SAME_OPENER * len(own)]
    for line in sorted(telling, key=gain, reverse=True):
        if checked_by_words(line.text, before, ledes):
            return Draft(line.text, "article", [line])
    return None
