"""What a sentence needs in order to be read away from its article."""

import re
from collections.abc import Iterator, Sequence

from endorsum.english.sentences import ends_sentence
from endorsum.records import Span
from endorsum.text import FUNCTION_WORDS, word_count

SHORTEST_SENTENCE = 5

OPENS_WELL = re.compile(r"""["“‘'`]*(?:[^\W_a-z]|[a-z]{1,2}[A-Z]|[$£€])""")
QUOTATION = re.compile(r"""(?:["“]|``).*?(?:["”]|''|(?=\n)|$)|(?<!\w)[‘'](?=\w).*?[’'](?!\w)""")
QUOTATION_MARK = re.compile(
    r"""(?P<double>“|``|(?<![^\s(:—])"(?=\S))|(?P<double_end>[”"]|'')|"""
    r"""(?P<single>(?<![^\s(:—])['‘](?=[^\W\d]))|(?P<single_end>(?<=\S)['’](?!\w))|(?P<paragraph>\n\s*\n)"""
)
# These follow from the very sentence before.
CONTINUES = re.compile(
    r"\W*(?:It|Its|They|Their|This|That|These|Those|Both|Such|Others?|Another|But|And|Or|So|Yet|However|Still|Nor|"
    r"Instead|Meanwhile|Then|Later|Thus|Hence|Therefore|Accordingly|Consequently|Nevertheless|Nonetheless|Indeed|"
    r"Subsequently|Thereafter|Similarly|Likewise|Separately|Now|Here|Neither|Even so|As a result|In response|"
    r"In contrast|By contrast|For (?:example|instance)|In fact|At the (?:same )?time|Of (?:these|those|them)|"
    r"Among (?:these|those|them)|By comparison|As an alternative|Specifically|Never mind|There(?! (?:is|are|was|were|"
    r"ha[sd]|have|will)\b)|(?:He|She|His|Her))\b"
)
# These only need something to have been said.
ADDS = re.compile(
    r"\b(?:[Aa]lso|added|[Aa]dditionally|Furthermore|Moreover|In addition|further (?:said|stated|noted)|"
    r"earlier (?:in the|that) day)\b"
)
# "The order was issued by", "the incident occurred": the happening again, with its paperwork.
FORMALITY = re.compile(
    r"\bmade (?:this|these|the) (?:statement|remark|comment|announcement)|"
    r"^(?:According to [^,]+, )?[Tt]h(?:e|is) \w+ (?:(?:was|were|has been) (?:\w+ly )?"
    r"(?:issued|delivered|imposed|served|handed|made|given|presented|announced|held|called|aimed)|occurred|"
    r"took place)\b"
)
GUESS = re.compile(r"\b(?:(?:un)?likely|probably|perhaps|might|seems?|arguably|surely)\b")
PRONOUN = re.compile(r"\b(?:[Hh]e|[Ss]he|[Hh]is|[Hh]er|him)\b")
PAST_OR_FUTURE = re.compile(
    r"\b(?:[a-z]+ed|said|told|was|were|ha[ds]|have|will|took|won|lost|met|held|began|made|left|rose|fell|sank|struck|"
    r"hit|"
    r"broke|came|went|gave|got|saw|found|shot|shut|set|due|paid|sold|spoke|sent|led|cut|quit|fled|flew|ran|became)\b"
)
NAME = re.compile(r"\b[A-Z][a-z]+\b")
PERSON = re.compile(r"\b(?:\w*(?:man|boy|girl|child|[eo]r|ist|ant|ent|ect|ian|ief)|victim|youth|person|who)\b")
FIRST_OR_SECOND_PERSON = re.compile(r"(?<![\w.-])(?:(?<!War )I|[Ww]e|[Oo]ur|us|[Mm]y|me|[Yy]our?)(?![\w.-]\w|\w)")
RUN_ON = re.compile(r"(?:\d|\b[a-z]{4,})\. [a-z]|[a-z]{3}[.!?][A-Z][a-z]|\||\ufffd|\b(\w{2,}) \1\b(?<!had)(?<!that)")


def outside_quotations(text: str) -> str:
    """The text with its quotations blanked, so that every place in it holds."""
    return QUOTATION.sub(lambda quotation: " " * len(quotation[0]), text)


def inside_quotation(text: str) -> bool:
    """Whether the text ends inside one."""
    return (text.count('"') + text.count("“") + text.count("”") + text.count("``") + text.count("''")) % 2 == 1


def start_in_quotation(text: str, spans: Sequence[Span]) -> Iterator[bool]:
    """For each of a text's spans in order, whether a quotation is open there. None outlasts its paragraph."""
    opened = None
    place = 0
    for span in spans:
        for mark in QUOTATION_MARK.finditer(text, place, span.start + 1):
            if mark.start() == span.start:
                break
            if mark.lastgroup in ("double", "single"):
                opened = opened or mark.lastgroup
            elif mark.lastgroup in (f"{opened}_end", "paragraph"):
                opened = None
        place = span.start
        yield opened is not None


def is_statement(sentence: str) -> bool:
    """A whole sentence in a reporter's voice: no question, fragment, bare quotation or aside to the reader."""
    own = outside_quotations(sentence)
    is_whole = (
        ends_sentence(sentence) and word_count(sentence) >= SHORTEST_SENTENCE and OPENS_WELL.match(sentence) is not None
    )
    is_closed = not inside_quotation(sentence) and sentence.count("(") == sentence.count(")")
    is_reported = word_count(own) >= 2 and not re.search(r"\?|!\W*$", own) and not FIRST_OR_SECOND_PERSON.search(own)
    return is_whole and is_closed and is_reported and not RUN_ON.search(sentence)


def continues(sentence: str) -> bool:
    """Whether it is unclear without the very sentence before it."""
    own = outside_quotations(sentence)
    if CONTINUES.match(own.lstrip(" ,")):
        return True
    pronoun = PRONOUN.search(own)
    if not pronoun:
        return False
    before = own[: pronoun.start()]
    has_name = any(name.lower() not in FUNCTION_WORDS and not name.endswith("day") for name in NAME.findall(before, 1))
    opens_with_name = NAME.match(before) and before.split()[0].lower() not in FUNCTION_WORDS and "," not in before
    return not (has_name or opens_with_name or PERSON.search(before))


def can_open(sentence: str) -> bool:
    opens_with_quotation = QUOTATION.match(sentence)
    return is_statement(sentence) and not (opens_with_quotation or continues(sentence) or ADDS.search(sentence))
