"""Telling a headline from what else stands in a title."""

import re

from endorsum.english.wording import FIRST_OR_SECOND_PERSON, outside_quotations
from endorsum.events.copies import host_of
from endorsum.records import Article
from endorsum.text import word_count

SHORTEST_HEADLINE = 2
LONGEST_SITE_NAME = 4

DASH = re.compile(r" [-–—·•»] ")
SITE_NAME = re.compile(
    r"(?:[A-Z]\S* )*(?:News|Times|Post|Herald|Journal|Tribune|Gazette|Daily|Mail|Online|Courier|Guardian|Reuters|"
    r"\w+\.\w{2,3})"
)
LABEL = re.compile(
    r"^(?:breaking(?: news)?|exclusive|updated?(?: \d+)?|watch|video|just in|urgent) ?(?::|[–—-] ) *", re.I
)
NO_NEWS = re.compile(
    r"\?|: (?:why|how|what)\b|^\W*(?:what|why|how|(?-i:Who)|when|where|here['’]s|here (?:is|are)|inside|meet|"
    r"everything)\b|"
    r"^\W*(?:opinion|analysis|editorial|comment|review|live|explainer|letters?|podcast|fact.?check)\b ?[:|–—-]|"
    r"\b(?:explained|to know|takeaways|live (?:updates|blog)|as it happened|in pictures|what (?:we know|it means)|"
    r"latest news|home ?page|round-?up|briefing:)|^\W*(?:\d+|five|ten) (?:things|ways|reasons)\b|(?:…|\.\.\.)$",
    re.I,
)


def bare_title(article: Article) -> str:
    """The article's title without a label before it, or the name of its site or section beside it."""
    title = LABEL.sub("", article.title or "")
    host = re.sub(r"\W", "", host_of(article.url) or "")
    parts = [part for part in re.split(r" *\| *", title) if not is_site(part, host)]
    main = max(parts, key=len, default="")
    # After a dash, a short name is as often the one who said it, so only a site's goes.
    *rest, last = DASH.split(main)
    return main[: -len(last)][:-3] if rest and is_site(last, host) else main


def is_site(name: str, host: str) -> bool:
    is_in_host = len(name) > 2 and re.sub(r"\W|^the ", "", name.lower()) in host
    return word_count(name) <= LONGEST_SITE_NAME and (is_in_host or SITE_NAME.fullmatch(name) is not None)


def tells_news(title: str) -> bool:
    """No question, explainer, opinion or first-person piece."""
    is_personal = FIRST_OR_SECOND_PERSON.search(outside_quotations(title))
    return word_count(title) >= SHORTEST_HEADLINE and not NO_NEWS.search(title) and not is_personal
