"""Who says what in a sentence."""

import re
from dataclasses import dataclass
from functools import lru_cache

from endorsum.english.wording import PAST_OR_FUTURE, outside_quotations
from endorsum.text import WORD, content_stems, numbers

SPEECH = (
    r"(?:said|says?|saying|told|tells|telling|wrote|writes|added|adding|stat(?:ed|ing)|states that|tweet(?:ed|ing)|"
    r"(?:announc|argu|accus|alleg|believ|declar|estimat|not)(?:ed|es|ing)|announce|argue|accuse|allege|believe|"
    r"(?:claim|warn|insist|assert|suggest|predict|confirm|reveal|report|indicat|stress|explain|maintain|complain|"
    r"recall|contend)(?:s|ed|ing)|"
    r"maintain that|complain|insist|contend|charge[ds]? that|charged(?=\.$)|claim|warn|suggest|predict|thinks?|fears?|"
    r"feared|denied|denies|deny|call(?:ed|ing)(?= (?:it|him|her|them|for|on)\b| [^,]{0,40}?  )|described|show(?:s|ed)?)"
)
VERB = re.compile(rf"\b{SPEECH}\b")
CLOSING = re.compile(rf"[,\"”'’] +(?P<speaker>[^,\"”]{{0,90}}?\b{SPEECH}\b(?! that)[^\"”]{{0,140}})$")
ACCORDING = re.compile(r"\b[Aa]ccording to (?P<speaker>[^,]+),?")
# What follows is reported as fact.
NO_SPEAKER = re.compile(r"\b[Ii]t (?:is|was|has been)\W*$")
OUTLET = r"(?:an? |the )?(?P<outlet>our |(?:[A-Z][\w.]* ){1,3})"
OWN_REPORTER = [
    re.compile(
        rf", {OUTLET}(?:(?:reporter|correspondent)s? (?:said|says|reports?|reported)|"
        r"has (?:learn(?:ed|t)|confirmed)|learns|understands|can (?:confirm|reveal))(?=\.$)"
    ),
    re.compile(rf"^According to {OUTLET}(?:reporter|correspondent)s?, "),
]
PLAIN_SPEECH = re.compile(
    r"\b(?:said|says?|told|tells|added|wrote|announced|confirmed|revealed|explained|described|report(?:s|ed)|show(?:s|"
    r"ed)?)\b"
)
PARTY = re.compile(
    r"\b(?:prosecut|attorney|lawyer|counsel|rival|critic|opponent|opposition|campaign|activist|union|rebel|militar|"
    r"army|"
    r"minist|president|government|senator|leader|party|source|state media|analyst|expert|complain|indict|suit\b|"
    r"lawsuit)",
    re.I,
)
# Blame, judgement and prediction.
CONTESTABLE = re.compile(
    r"\b(?:kill|murder|sho[to]|stab|attack|assault|abus|rap(?:e|ing)|st(?:ole|eal)|rob|brib|fraud|corrupt|lie[ds]|"
    r"lying|"
    r"illegal|unlawful|violat|guilt|innocen|drunk|terror|responsib|blame|caus|fail|delibera|threat|conspir|plot|misus|"
    r"wrong|fals|unfair|danger|best|worst|good|bad|great|should|must|would|will|could|may\b|might|likely|never|not?\b)"
)
RANKS = content_stems("president vice former prime minister senator sen rep gov governor mr mrs ms dr chief judge")
HEDGE = re.compile(r"\b(?:alleged(?:ly)?|reportedly|suspected|apparent(?:ly)?|purported(?:ly)?|supposedly)\b")
SPEAKER_WORDS = 14


@dataclass(frozen=True)
class Attribution:
    """Both hold stems. `speaker` is empty for a pronoun."""

    speaker: frozenset[str]
    claim: frozenset[str]

    def shares_speaker(self, other: "Attribution") -> bool:
        """A rank that two people have does not make them one."""
        if self.speaker - RANKS and other.speaker - RANKS:
            return bool(self.speaker & other.speaker - RANKS)
        return bool(self.speaker & other.speaker)


@lru_cache(2**12)
def attribution_in(sentence: str) -> Attribution | None:
    """The sentence's first speaker, and what it has that speaker say."""
    own = outside_quotations(sentence)
    according = ACCORDING.search(own)
    verb = VERB.search(own)
    if according and (not verb or according.start() < verb.start()):
        return attribution(according["speaker"], sentence[: according.start()] + sentence[according.end() :])
    if not verb:
        return None
    closing = CLOSING.search(sentence, max(0, sentence.rfind(",", 0, verb.start())))
    said_after = content_stems(sentence[verb.end() :])
    if closing and closing.start() < verb.start() and len(said_after) < len(content_stems(sentence[: closing.start()])):
        return attribution(closing["speaker"], sentence[: closing.start()])
    return attribution(" ".join(sentence[: verb.start()].split()[-SPEAKER_WORDS:]), sentence[verb.end() :])


def attribution(speaker: str, claim: str) -> Attribution | None:
    if NO_SPEAKER.search(speaker):
        return None
    names = VERB.sub("", re.sub(r"\b\w+day\b", "", speaker))
    stems = content_stems(names)
    return Attribution(stems, content_stems(claim))


def without_own_reporter(sentence: str, host: str | None) -> str:
    """An outlet that cites its own reporter vouches for the fact, and its name means nothing on a card."""
    for pattern in OWN_REPORTER:
        match = pattern.search(sentence)
        if not match or match[0] not in outside_quotations(sentence):
            continue
        outlet = re.sub(r"\W|^the ", "", match["outlet"].lower())
        if outlet == "our" or outlet in (host or ""):
            rest = pattern.sub("", sentence)
            return rest[0].upper() + rest[1:]
    return sentence


def is_plain_report(sentence: str, passage: str) -> bool:
    """Whether it is a figure or a routine fact, from somebody who is no party to it. That needs no speaker."""
    own = outside_quotations(passage)
    is_plainly_said = all(PLAIN_SPEECH.fullmatch(verb) for verb in VERB.findall(own))
    is_quoted = (
        len(content_stems(sentence) & content_stems(own)) < len(content_stems(sentence) & content_stems(passage)) / 2
    )
    is_fact = bool(numbers(sentence) or PAST_OR_FUTURE.search(sentence)) and not CONTESTABLE.search(sentence)
    said = attribution_in(passage)
    is_party = said is None or any(
        PARTY.match(word) for word in WORD.findall(passage) if content_stems(word) & said.speaker
    )
    return is_plainly_said and is_fact and not is_quoted and not is_party


def drops_a_hedge(sentence: str, passage: str) -> bool:
    """Whether the sentence has what the passage calls alleged, with no such word and no speaker."""
    if HEDGE.search(sentence) or re.search(r"\b(?:allegations?|charge[ds]?|accus\w+|suspicion|suspects?)\b", sentence):
        return False
    words = content_stems(sentence)
    hedged = (content_stems(" ".join(passage[hedge.end() :].split()[:3])) for hedge in HEDGE.finditer(passage))
    return any(each and each <= words for each in hedged)
