"""The digest as readers get it: opened from disk, in Chromium."""

import os
import shutil
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect, sync_playwright

from endorsum.digest import site
from endorsum.english.sentences import sentences
from tests import crawl

ATOM = "{http://www.w3.org/2005/Atom}"
MARKUP = '</script><img src=x onerror="window.attacked = 1"> {{ 7 * 7 }} & ]]> \x0b'
HARD = {"alignment.method": "hard"}  # a random aligner would endorse nothing


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("needs Chromium, on PATH or named by CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--host-resolver-rules=MAP * ~NOTFOUND"])


@pytest.fixture
def page(browser):
    """Fails the test on any error of a script or of the content policy, and on any request beyond the disk."""
    with browser.new_context(viewport={"width": 360, "height": 740}) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))
        yield page
        assert faults == []


@pytest.fixture
def publish(night):
    def publish(records, settings=None, name="1"):
        return night(name, records, HARD | {"synopsis.model": None} | (settings or {})).store.root / "digest"

    return publish


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_front_page_ranks_by_sources_and_searches_every_page(publish, page, monkeypatch):
    monkeypatch.setattr(site, "CARDS_A_PAGE", 2)
    page.goto((publish([*crawl.FERRY[:2], *crawl.BRIDGE, crawl.FOSSIL[0] | {"event_id": "x"}]) / "index.html").as_uri())
    expect(page.locator("#listing .sources")).to_have_text(["3 sources", "2 sources"])
    assert fits_the_screen(page)
    page.keyboard.press("/")
    page.keyboard.type("QUARRY wórkers")
    expect(page.get_by_role("status")).to_have_text("1 story found")
    expect(page.locator("#listing")).to_be_hidden()
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(crawl.FOSSIL[0]["title"])
    page.get_by_text("← Morning digest").click()
    page.get_by_text("Next →").click()
    expect(page.locator("#listing .sources")).to_have_text(["1 source"])


def test_the_keyboard_reveals_passages_and_endorsers(publish, page):
    page.goto(next(publish(crawl.FERRY).glob("events/*")).as_uri())
    expect(page.locator(".support:visible")).to_have_count(0)
    for key in ("j", "j", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".support:visible")).to_have_id("support-2")
    passage = page.locator(".support:visible blockquote p").first.inner_text()
    assert any(passage in each["text"] for each in crawl.FERRY)
    page.locator("summary").first.press("Enter")
    assert {*page.locator(".endorsers:visible a").all_inner_texts()} <= {e["url"].split("/")[2] for e in crawl.FERRY}
    expect(page.locator(".endorsers:visible")).to_have_count(1)
    shades = page.locator(".report mark").evaluate_all(
        "all => all.map(m => [m.title, getComputedStyle(m).backgroundColor])"
    )
    assert len({title for title, _ in shades}) == len({colour for _, colour in shades}) > 1
    assert fits_the_screen(page)


def test_dark_mode(publish, page):
    page.goto((publish(crawl.FERRY) / "index.html").as_uri())
    expect(page.locator("body")).to_have_css("background-color", "rgb(251, 249, 244)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(22, 21, 19)")


def test_article_text_stays_text(publish, page):
    urls = ["javascript:window.attacked=1", " data:text/html,x", 'https://a.example/"onclick="x']
    articles = [
        each | {"title": MARKUP + "w" * 200, "text": f"The {MARKUP} sign fell. {each['text']}", "url": url}
        for each, url in zip(crawl.FERRY, urls, strict=True)
    ]
    folder = publish([{"id": "../../<b>", "articles": articles}], {"digest.articles": "whole"})
    page.goto((folder / "index.html").as_uri())
    page.get_by_role("searchbox").fill("onerror")
    page.locator("#results a").click()
    expect(page.locator("h1")).to_contain_text(MARKUP[:-2])
    assert page.locator("img, [onclick]").count() == 0
    assert page.locator(".report h3 a").evaluate_all("all => all.map(a => a.protocol)") == ["https:"]
    assert fits_the_screen(page)
    assert ElementTree.parse(folder / "feed.xml").findtext(f"{ATOM}entry/{ATOM}title").startswith(MARKUP[:-2])


@pytest.mark.parametrize(("articles", "is_whole"), [("excerpts", False), ("whole", True)])
def test_whole_articles_show_only_when_asked_for(publish, page, articles, is_whole):
    page.goto(next(publish(crawl.FERRY, {"digest.articles": articles, "words": 25}).glob("events/*")).as_uri())
    shown = page.locator("body").text_content()
    assert [all(each in shown for each in sentences(own["text"])) for own in crawl.FERRY] == [is_whole] * 3


def test_an_updated_story_keeps_its_id_in_the_feed(publish):
    feeds = [publish(crawl.FERRY[:2]) / "feed.xml", publish(crawl.FERRY[2:], name="2") / "feed.xml"]
    first, second = ([each.text for each in ElementTree.parse(feed).iter(f"{ATOM}id")] for feed in feeds)
    assert first == second
    assert len(set(first)) == 2
