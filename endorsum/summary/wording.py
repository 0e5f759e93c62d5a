"""What a sentence needs in order to be read away from its article."""

import re

from endorsum.summary.length import inside_quotation
from endorsum.text import FUNCTION_WORDS, ends_sentence, word_count

PLACE = r"[A-Z][A-Z.' -]{2,30}(?:, [A-Z][\w. ]{1,25}){0,2}"
AGENCY = r"\((?:AP|AFP|Reuters|CNN|Xinhua|UPI|Bloomberg)\)"
DASH = r"(?:--|[—–_-])"
# A second dash would make it a subject and an aside, as in "NASA -- Boeing's customer -- said".
DATELINE = re.compile(
    rf"^(?:(?:{PLACE} )?{AGENCY} ?(?:{DASH}|:)?"
    rf"|[A-Z][\w.,' -]{{2,50}} {AGENCY} ?{DASH}"
    rf"|{PLACE} {DASH}(?= )(?!.* {DASH} ))"
    r" *(?=\W{0,2}[A-Z0-9])"
)
FURNITURE = re.compile(
    r"^By [A-Z]\S+ [A-Z]|©|https?://|www\.|\w@\w|(?i:\b(?:we use|uses|use of|accept(?: all)?) cookies|cookie (?:policy|"
    r"settings)|privacy policy|\bclick here|all rights reserved|\bsign up (?:for|to) our|our newsletter|^subscribe\b|"
    r"contributed (?:to this|reporting)|^(?:reporting|editing|photo(?:graph)?) by|^read more|\bfollow us\b|"
    r"^the following\b|^(?:full )?text of\b|^(?:editors?|eds)\b\W*(?:note|:))"
)
POINTS_BACK = re.compile(
    r"\W*(?:It|Its|They|Their|This|That|These|Those|Both|Such|Others?|Another|But|And|Or|So|Yet|However|Also|Still|"
    r"Instead|Meanwhile|Then|Later)\b"
)
PRONOUN = re.compile(r"\b(?:[Hh]e|[Ss]he|[Hh]is|[Hh]er|him)\b")
SPEAKER = re.compile(r"\b(?:I|[Ww]e|[Oo]ur|[Mm]y|[Yy]our?)\b")
ATTRIBUTION = re.compile(r"\b(?:said|says|told|wrote)\b")
RUN_ON = re.compile(r"(?:\d|\b[a-z]{4,})\. [a-z]")
NAME = re.compile(r"\b[A-Z][a-z]+\b")
SHORTEST_SENTENCE = 5


def without_dateline(sentence: str) -> str:
    return DATELINE.sub("", sentence)


def is_statement(sentence: str) -> bool:
    """A whole sentence of the story: no question, fragment, byline or notice."""
    whole = ends_sentence(sentence) and word_count(sentence) >= SHORTEST_SENTENCE and not sentence[0].islower()
    return whole and "?" not in sentence and not FURNITURE.search(sentence) and not RUN_ON.search(sentence)


def stands_alone(sentence: str) -> bool:
    """Whether it is clear without the sentence before it."""
    if POINTS_BACK.match(sentence) or (SPEAKER.search(sentence) and not ATTRIBUTION.search(sentence)):
        return False
    pronoun = PRONOUN.search(sentence)
    return not pronoun or any(name.lower() not in FUNCTION_WORDS for name in NAME.findall(sentence, 0, pronoun.start()))


def is_closed(text: str) -> bool:
    return not inside_quotation(text) and text.count("(") == text.count(")")
