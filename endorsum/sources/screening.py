"""What a crawl brings besides English news: other languages, error pages and notices."""

import re

from endorsum.errors import InputError
from endorsum.text import FUNCTION_WORDS

SAMPLE_CHARACTERS = 1000
# English prose has over a third of function words, and its neighbours under a fifth of the same spellings.
PLAINLY_ENGLISH = 0.27
TOO_SHORT_TO_TELL = 60
ENGLISH = ("en", "pcm", "sco")  # py3langid takes terse English for Nigerian Pidgin or Scots
# A story about cookies or an outage is longer than this.
NOTICE_CHARACTERS = 900
ERROR = re.compile(
    r"\b(?:page|article|content|story|url)\b[^.]{0,50}\b(?:not (?:be )?found|can(?:'|’|no)t be found|"
    r"does(?:n['’]t| not) exist|no longer (?:available|exists))|"
    r"\b(?:error 40[34]|40[34] (?:error|not found|forbidden))\b|"
    r"\b(?:could(?:n['’]t| not)|can(?:'|’|no)t) find (?:the|that|this) page|\byou(?: are| were|['’]re) looking for\b|"
    r"\A\W*(?:access denied|service unavailable|internal server error|bad gateway|not found)\b",
    re.IGNORECASE,
)
NOTICE = re.compile(
    r"\b(?:we(?: and our \w+)? use|(?:web)?site uses|accept(?: all)?) cookies\b|"
    r"\b(?:enable|turn on) (?:javascript|cookies)|\bjavascript is (?:disabled|required)|"
    r"\b(?:are you|you(?: are|['’]re)(?: not)?) (?:a )?(?:robot|human)\b|\bchecking your browser|"
    r"\b(?:subscribe|sign in|log in|register)(?: now| today)? to (?:continue|read|keep reading)|"
    r"\byour ad.?blocker|\bnot available in your (?:country|region)",
    re.IGNORECASE,
)
SENTENCE = re.compile(r"[^.!?\n]+")
# What is left of a short page without its notices must be this long to be a story.
STORY_WORDS = 25
ADDRESSES_THE_READER = re.compile(r"\b(?:you|your|we|our|us|please|sorry|cookies?)\b", re.IGNORECASE)


def check_is_news(text: str) -> None:
    check_is_no_notice(text)
    check_is_english(text)


def check_is_no_notice(text: str) -> None:
    if len(text) > NOTICE_CHARACTERS:
        return
    for pattern, reason in ((ERROR, "an error page"), (NOTICE, "boilerplate: a notice, and no story")):
        if pattern.search(text):
            story = (each for each in SENTENCE.findall(text) if not pattern.search(each))
            if sum(len(each.split()) for each in story if not ADDRESSES_THE_READER.search(each)) < STORY_WORDS:
                raise InputError(reason)


def check_is_english(text: str) -> None:
    start = max(0, min(len(text) // 4, len(text) - SAMPLE_CHARACTERS))  # past any banner in another language
    sample = text[start : start + SAMPLE_CHARACTERS]
    words = sample.lower().split()
    if sum(map(FUNCTION_WORDS.__contains__, words)) >= PLAINLY_ENGLISH * len(words):
        return
    if len(sample) >= TOO_SHORT_TO_TELL or not sample.isascii():
        import py3langid  # its model takes a moment to load, and most texts never get here

        if (language := py3langid.classify(sample)[0]) not in ENGLISH:
            raise InputError(f"not in English: the language seems to be {language}")
