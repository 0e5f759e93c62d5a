import gzip
from dataclasses import replace

import pytest

from endorsum.sources.pages import MAX_PAGE_BYTES
from tests import crawl, tiny

ARTICLE, EXPECTED = crawl.FERRY[0], tiny.STORIES[0].event.articles[0]
PAGE, GOOD = crawl.page(ARTICLE).encode(), crawl.response(ARTICLE)
PACKED = gzip.compress(PAGE)
CHUNKED = b"%x\r\n%s\r\n0\r\n\r\n" % (len(PACKED), PACKED)
TEASERS = "".join(
    f'<article><h2><a href="/{n}">{each["title"]}</a></h2><p>{each["text"].partition(". ")[0]}.</p></article>'
    for n, each in enumerate(crawl.ARTICLES)
)
LINKS = "".join(f'<li><a href="/{n}">{each["title"]}</a></li>' for n, each in enumerate(crawl.ARTICLES))

SAVED = {
    "a.warc": crawl.record("request", ARTICLE["url"], "application/http", b"GET / HTTP/1.1\r\n\r\n") + GOOD,
    "by-record.warc.gz": crawl.warc(GOOD),
    "resource.warc": crawl.record("resource", ARTICLE["url"], "text/html", PAGE),
    "chunked.warc": crawl.http(CHUNKED, ARTICLE["url"], headers="Transfer-Encoding: chunked\r\nContent-Encoding: gzip"),
    "a.html": PAGE,
    "a.HTM.gz": PACKED,
}
REFUSED = {
    "an error page: HTTP 404": crawl.http(PAGE, status="404 Not Found"),
    "a redirect": crawl.http("", status="301 Moved"),
    "an error page": crawl.http(crawl.html("News", "<p>Sorry, the page you asked for does not exist any more.</p>")),
    "not a page: image/png": crawl.http(b"\x89PNG", headers="Content-Type: image/png"),
    "not in English": crawl.http(crawl.page(ARTICLE | {"text": crawl.GERMAN})),
    "a section front": crawl.http(crawl.html("World", TEASERS), "https://paper.example/world/"),
    "a section front, not": crawl.http(crawl.html("World", f"<ul>{LINKS}</ul>"), "https://paper.example/world/"),
    "boilerplate": crawl.http(crawl.html("News", f"<p>{'We use cookies to improve your visit. ' * 9}</p>")),
    "cut off by the crawler": crawl.http(PAGE, more="WARC-Truncated: length\r\n"),
    "empty": crawl.http(""),
    "is over 5,242,880 bytes": crawl.http(b" " * (MAX_PAGE_BYTES + 1)),
    "page is over": crawl.http(gzip.compress(b" " * 10 * MAX_PAGE_BYTES), headers="Content-Encoding: gzip"),
    "over 100,000 tags": crawl.http("<b>" * 100_001),
}


@pytest.mark.parametrize("name", SAVED)
def test_title_time_address_and_text_are_extracted(read, name):
    [event], rejections = read(SAVED[name], name)
    assert (replace(event.articles[0], id=EXPECTED.id), rejections) == (EXPECTED, [])


@pytest.mark.parametrize("reason", REFUSED)
def test_what_is_no_article_is_rejected_by_reason_and_the_file_goes_on(read, reason):
    events, [rejection] = read(crawl.warc(GOOD, REFUSED[reason], GOOD), "a.warc.gz")
    assert len(events) == 2
    assert rejection.where.startswith("record 2, https://paper.example/")
    assert reason in rejection.reason


def test_an_undated_article_beside_a_list_of_others_is_no_front(read):
    body = f"<article><p>{ARTICLE['text']}</p></article><aside><ul>{LINKS}</ul></aside>"
    [event], _ = read(crawl.http(crawl.html("Ferry aground", body)), "a.warc")
    assert (event.articles[0].time, event.articles[0].text.split()) == (None, ARTICLE["text"].split())


@pytest.mark.parametrize("kept", [0.01, 0.04, 0.1, 0.5, 0.95])
@pytest.mark.parametrize(("name", "pack"), [("a.warc", bytes), ("a.warc.gz", crawl.warc)])
def test_a_cut_off_last_record_is_rejected(read, name, pack, kept):
    last = pack(GOOD)
    events, [rejection] = read(last + last[: round(kept * len(last))], name)
    assert len(events) == 1
    assert rejection.where.startswith("record 2")
    assert "cannot be read from here on" in rejection.reason or "cut off" in rejection.reason


def test_wet_loses_its_menus(read):
    text = f"{ARTICLE['title']}\nHome\nSign in\n{ARTICLE['text']}\nMore stories\n"
    [event], _ = read(
        crawl.warc(crawl.record("conversion", ARTICLE["url"], "text/plain", text.encode())), "a.warc.wet.gz"
    )
    assert (event.articles[0].title, event.articles[0].text) == (ARTICLE["title"], ARTICLE["text"])


@pytest.mark.parametrize("place", [0, 12, 300, -6])
@pytest.mark.parametrize("before", [0, 1, 3])
def test_a_damaged_record_costs_only_itself(read, place, before):
    damaged = bytearray(crawl.warc(crawl.response(crawl.BRIDGE[0])))
    damaged[place : place + 2] = b"\xff\xff"
    events, rejections = read(crawl.warc(*[GOOD] * before) + damaged + crawl.warc(GOOD, GOOD), "a.warc.gz")
    assert sum(event.articles[0].text == EXPECTED.text for event in events) == before + 2
    assert "the record is damaged" in rejections[-1].reason
