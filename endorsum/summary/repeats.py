"""Whether a sentence tells again what has been told, in whatever words."""

import re
from collections.abc import Sequence

from endorsum.endorsement.dossier import Dossier
from endorsum.english.states import tolls
from endorsum.summary.questions import Asking, Echo

# It does when this share of its content words has been said,
SAID_SHARE = 0.6
# or when it holds this share of an earlier sentence's.
RETOLD_SHARE = 0.55
# The aligner finds other words for the same thing, and so finds more.
ECHOED_SHARE = 0.55
# Less is enough where each of two sentences is found in the other.
MUTUAL_SHARE = 0.38

# The first sentence's verb, with the word before it: "voters rejected".
DEED = re.compile(r"\b\w+ [a-z]{3,}ed\b")


def repeats_words(sentence: str, earlier: Sequence[str], dossier: Dossier) -> bool:
    """A second death toll counts, since it reads as a contradiction of the first."""
    words = dossier.concepts(sentence).words
    told = [dossier.concepts(each).words for each in earlier]
    is_said = len(words & frozenset().union(*told)) >= SAID_SHARE * len(words)
    retells = any(len(words & each) >= RETOLD_SHARE * len(each) for each in told)
    has_second_toll = bool(tolls(sentence)) and any(map(tolls, earlier))
    deed = DEED.search(earlier[0]) if earlier else None
    has_same_deed = deed is not None and deed[0] in sentence
    return bool(earlier) and (is_said or retells or has_second_toll or has_same_deed)


def repeats_meaning(sentence: str, earlier: Sequence[str]) -> Asking[bool]:
    for each in earlier:
        shares = [(yield Echo(each, sentence)), (yield Echo(sentence, each))]
        if max(shares) >= ECHOED_SHARE or sum(shares) / 2 >= MUTUAL_SHARE:
            return True
    return False
