"""Telling a commentary from a report."""

import re

from endorsum.english.attribution import attribution_in
from endorsum.english.sentences import sentences
from endorsum.english.titles import bare_title, tells_news
from endorsum.english.wording import QUOTATION
from endorsum.records import Article

READ_CHARACTERS = 4000
# A commentary has this many sentences in the writer's own voice, and they are this share of all.
LEAST_VOICED = 3
VOICED_SHARE = 0.17

SECTION = re.compile(r"/(?:opinions?|op-eds?|editorials?|columns?|columnists?|commentary|commentisfree)/", re.I)
VOICE = re.compile(
    r"(?<![\w.-])(?:I|(?:(?<!\w )(?:We|Our|My)|we|our|my)(?! [A-Z]))(?![\w.-])|\?|\b(?:must|should|ought|cannot|"
    r"simply|clearly|[Oo]f course)\b|"
    r"\b(?:[Tt]here|[Tt]hat|[Ii]t|[Ll]et|[Hh]ere)['’]s\b"
)


def is_opinion(article: Article) -> bool:
    """By its address, or by a writer who judges, asks and speaks for themselves."""
    if SECTION.search(article.url or ""):
        return True
    opening = sentences(QUOTATION.sub("X.", article.text[:READ_CHARACTERS]))
    voiced = sum(bool(VOICE.search(each)) and not attribution_in(each) for each in opening)
    voiced += bool(article.title) and not tells_news(bare_title(article))
    return voiced >= max(LEAST_VOICED, VOICED_SHARE * len(opening))
