"""The title, time and main text of a web page, or the reason why it is no article."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from htmldate import find_date
from lxml.etree import strip_elements
from trafilatura import bare_extraction, load_html

from endorsum.english.sentences import ends_sentence
from endorsum.errors import InputError
from endorsum.sources.fields import read_time
from endorsum.sources.pieces import Piece
from endorsum.sources.screening import check_is_english, check_is_no_notice
from endorsum.sources.streams import read_whole
from endorsum.sources.texts import place_in_folder
from endorsum.text import single_spaced, word_count

MAX_PAGE_BYTES, MAX_TAGS = 5 * 2**20, 100_000
TOO_LARGE = f"the page is over {MAX_PAGE_BYTES:,} bytes"
FRONT = "a section front, not an article"
SHORTEST_STORY, SHORTEST_PARAGRAPH, SHORTEST_HEADLINE = 20, 8, 4
# A front has this many headlines that are links, and only a teaser of at most these words for each.
FRONT_HEADLINES, TEASER_WORDS = 5, 50

# trafilatura finds these too, but more than doubles its time to do so.
TITLE_FOR_SHARING = '//meta[@property="og:title"]/@content'
ADDRESS = '//link[@rel="canonical"]/@href | //meta[@property="og:url"]/@content'
PUBLISHED = (
    '//meta[@property="article:published_time" or @name="article:published_time" or @itemprop="datePublished"]/@content'
)
PUBLISHED_IN_JSON = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')
ARTICLE_IN_JSON = re.compile(r'"@type"\s*:\s*\[?\s*"\w*(?:Article|Posting)"')
HEADLINE_LINKS = "//h2//a | //h3//a | //h4//a | //a//h2 | //a//h3 | //a//h4 | //li/a"
ERROR_TITLE = re.compile(
    r"^\W*(?:(?:error )?40[34]\b(?! \w)|(?:40[34]\W+)?(?:page )?not found\b|access denied\W*$)", re.I
)

logging.getLogger("trafilatura").setLevel(logging.CRITICAL)  # rejected/ has the reasons


def read_html_file(piece: Piece) -> Iterator[tuple[str, object]]:
    yield "", read_page(read_whole(piece, MAX_PAGE_BYTES), None) | place_in_folder(piece)


def read_page(html: bytes, url: str | None) -> dict[str, object]:
    if len(html) > MAX_PAGE_BYTES:
        raise InputError(TOO_LARGE)
    if html.count(b"<") > MAX_TAGS:
        raise InputError(f"the page has over {MAX_TAGS:,} tags")
    try:
        return extract(load_html(html, MAX_PAGE_BYTES), url)
    except InputError:
        raise
    except Exception as error:  # the web holds every kind of markup, and one page must not end the run
        raise InputError(f"the page cannot be read: {error!r}") from None


def extract(tree: Any, url: str | None) -> dict[str, object]:
    if tree is None:
        raise InputError("the page is empty, or not HTML")
    if ERROR_TITLE.match(tree.findtext(".//title") or ""):
        raise InputError("an error page")
    if url and not tree.get("lang", "en").lower().startswith("en"):
        # Most of a crawl is in other languages, and this costs a tenth of extracting it.
        check_is_english(" ".join(sorted((each.text_content() for each in tree.iter("p")), key=len)[-5:]))
    described = " ".join(tree.xpath('//script[@type="application/ld+json"]/text()'))
    time = first_time([*tree.xpath(PUBLISHED), *PUBLISHED_IN_JSON.findall(described)])
    strip_elements(tree, "script", "style", "svg", with_tail=False)  # half of a page, which trafilatura would copy
    title = title_of(tree)
    page: Any = bare_extraction(tree, url=url, fast=True, include_comments=False)
    lines = [single_spaced(line) for line in (page.text if page else "").splitlines() if line.strip()]
    text = "\n\n".join(lines[bool(lines) and lines[0] == title :])
    check_is_no_notice(text)
    is_declared = time or ARTICLE_IN_JSON.search(described)
    if not is_declared and (is_home_page(url) or is_front(tree, lines)):
        raise InputError(FRONT)
    check_is_long_enough(text)
    time = time or first_time([find_date(tree, extensive_search=False, original_date=True, url=url)])
    return {"text": text, "title": title, "url": url or tree.xpath(f"string({ADDRESS})"), "time": time}


def title_of(tree: Any) -> str:
    """The page's one main heading, unless that is the site's name."""
    headings = [single_spaced(each.text_content()) for each in islice(tree.iter("h1"), 2)]
    if len(headings) == 1 and word_count(headings[0]) >= SHORTEST_HEADLINE:
        return headings[0]
    return single_spaced(tree.xpath(f"string({TITLE_FOR_SHARING})") or tree.findtext(".//title") or "")


def first_time(candidates: list[str | None]) -> datetime | None:
    for each in candidates:
        with suppress(InputError):
            if time := read_time("time", each):
                return time
    return None


def is_home_page(url: str | None) -> bool:
    with suppress(ValueError):
        parts = urlsplit(url or "")
        return bool(parts.netloc) and parts.path in ("", "/", "/index.html") and not parts.query
    return False


def is_front(tree: Any, lines: list[str]) -> bool:
    """Whether what was extracted is headlines and their teasers."""
    links = {single_spaced(link.text_content()) for link in tree.xpath(HEADLINE_LINKS)}
    headlines = {link for link in links if word_count(link) >= SHORTEST_HEADLINE}
    words, text = sum(map(word_count, lines)), "\n".join(lines)
    shown = sum(headline in text for headline in headlines)
    if shown >= FRONT_HEADLINES and words <= TEASER_WORDS * shown:
        return True
    if len(headlines) < FRONT_HEADLINES:
        return False
    return 2 * sum(map(word_count, filter(is_prose, lines))) <= words or teasers_among(tree, lines) >= max(
        1, len(lines) / 2
    )


def teasers_among(tree: Any, lines: list[str]) -> int:
    """How many lines are the only paragraph beside a headline that is a link."""
    teasers = tree.xpath("//*[count(p) = 1][h2//a or h3//a or h4//a or a//h2 or a//h3 or a//h4]/p")
    return len({single_spaced(each.text_content()) for each in teasers}.intersection(lines))


def is_prose(line: str) -> bool:
    return ends_sentence(line) and word_count(line) >= SHORTEST_PARAGRAPH


def check_is_long_enough(text: str) -> None:
    if word_count(text) < SHORTEST_STORY:
        check_is_english(text)  # some scripts have no spaces
        raise InputError(f"boilerplate: under {SHORTEST_STORY} words of main text")


def read_page_text(text: str, url: str) -> dict[str, object]:
    """WET holds a page's title and then all its text, menus included, so only the lines of prose are kept."""
    title, *lines = (single_spaced(line) for line in text.strip().splitlines() or [""])
    if ERROR_TITLE.match(title):
        raise InputError("an error page")
    if is_home_page(url):
        raise InputError(FRONT)
    story = "\n\n".join(dict.fromkeys(filter(is_prose, [title, *lines])))
    check_is_english(story or text)
    check_is_no_notice(story)
    check_is_long_enough(story)
    return {"text": story, "title": None if is_prose(title) else title, "url": url}
