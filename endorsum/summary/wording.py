"""What a sentence needs in order to be read away from its article."""

import re
from collections.abc import Sequence

from endorsum.endorsement.dossier import Line
from endorsum.summary.length import inside_quotation
from endorsum.text import FUNCTION_WORDS, ends_sentence, word_count

DATELINE = re.compile(
    r"^(?:[A-Z][A-Z.' -]{2,30}(?:, [A-Z][\w. ]{1,25}){0,2} ?(?:\([\w. /-]{2,25}\) ?)?(?:--|[—–_]|- )"
    r"|(?:[A-Z][\w.,' -]{2,50})?\((?:AP|AFP|Reuters|CNN|Xinhua|UPI|Bloomberg)\) ?(?:--|[—–_:-])?) *"
)
FURNITURE = re.compile(
    r"^By [A-Z]\S+ [A-Z]|©|https?://|www\.|\w@\w|(?i:\b(?:we use|uses|use of|accept(?: all)?) cookies|cookie (?:policy|"
    r"settings)|privacy policy|\bclick here|all rights reserved|\bsign up (?:for|to) our|our newsletter|^subscribe\b|"
    r"contributed (?:to this|reporting)|^(?:reporting|editing|photo(?:graph)?) by|^read more|\bfollow us\b)"
)
POINTS_BACK = re.compile(
    r"\W*(?:It|Its|They|Their|This|That|These|Those|Both|Such|Others?|Another|But|And|Or|So|Yet|However|Also|Still|"
    r"Instead|Meanwhile|Then|Later)\b"
)
PRONOUN = re.compile(r"\b(?:[Hh]e|[Ss]he|[Hh]is|[Hh]er|him)\b")
SPEAKER = re.compile(r"\b(?:I|[Ww]e|[Oo]ur|[Mm]y|[Yy]our?)\b")
ATTRIBUTION = re.compile(r"\b(?:said|says|told|wrote)\b")
NAME = re.compile(r"\b[A-Z][a-z]+\b")
SHORTEST_SENTENCE = 4
TITLES = {"President", "Minister", "Governor", "Senator", "Judge", "General", "Mayor", "Secretary", "Mr", "Ms", "Mrs"}


def without_dateline(sentence: str) -> str:
    return DATELINE.sub("", sentence) or sentence


def is_statement(sentence: str) -> bool:
    """A whole sentence of the story: no question, fragment, byline or notice."""
    whole = ends_sentence(sentence) and word_count(sentence) >= SHORTEST_SENTENCE and not sentence[0].islower()
    return whole and "?" not in sentence and not FURNITURE.search(sentence)


def stands_alone(sentence: str) -> bool:
    """Whether it is clear without the sentence before it."""
    if POINTS_BACK.match(sentence) or (SPEAKER.search(sentence) and not ATTRIBUTION.search(sentence)):
        return False
    pronoun = PRONOUN.search(sentence)
    return not pronoun or any(name.lower() not in FUNCTION_WORDS for name in NAME.findall(sentence, 0, pronoun.start()))


def is_closed(text: str) -> bool:
    return not inside_quotation(text) and text.count("(") == text.count(")")


def with_full_names(sentence: str, before: str, source: Line, lines: Sequence[Line]) -> str:
    """Where a surname has not come `before`, give it as its article first does, if all the event's `lines` agree."""
    for bare in re.finditer(r"(?<![\w'’-])(?<![A-Z]\.\s)[A-Z][a-z]{2,}(?![\w-]| [A-Z])", sentence):
        name, lead = bare[0], sentence[: bare.start()]
        if (
            name.lower() in FUNCTION_WORDS
            or name in before + lead
            or re.search(r"(?:\b[A-Z]\S*|\b[Tt]he|\ban?) $", lead)
        ):
            continue
        full = re.compile(rf"\b([A-Z][a-z]+) {name}\b(?! [A-Z])")
        first = next((line.text for line in lines if line.article is source.article and name in line.text), "")
        given = full.search(first)
        if not given or given.end() != first.index(name) + len(name) or given[1].lower() in FUNCTION_WORDS:
            continue
        spellings = {word for line in lines if name in line.text for word in full.findall(line.text, 1)}
        if spellings - TITLES - {word for word in spellings if word.lower() in FUNCTION_WORDS} == {given[1]}:
            return with_full_names(f"{lead}{given[1]} {sentence[bare.start() :]}", before, source, lines)
    return sentence
