"""The sample articles as a crawl brings them: flat, as pages, in WARC records, and copied."""

import gzip
from html import escape

from tests import tiny

ARTICLES = [article for event in tiny.EVENTS for article in event["articles"]]
FERRY, BRIDGE, FOSSIL = (event["articles"] for event in tiny.EVENTS)
GERMAN = (
    "Eine Fähre ist am Montag im dichten Nebel auf ein Riff gelaufen. Alle Passagiere wurden nach Angaben der "
    "Küstenwache innerhalb von vier Stunden gerettet, und niemand wurde schwer verletzt."
)


def html(title, body, head=""):
    menu = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("Home", "World", "Sport"))
    return (
        f"<!doctype html><html><head><title>{escape(title)}</title>{head}</head><body><nav><ul>{menu}</ul></nav>"
        f"<main>{body}</main><footer><p>© The publisher. All rights reserved.</p></footer></body></html>"
    )


def page(article):
    head = f'<meta property="article:published_time" content="{article["time"]}">'
    head += f'<link rel="canonical" href="{article["url"]}">'
    paragraphs = "".join(f"<p>{escape(each)}</p>" for each in article["text"].split("\n\n"))
    return html(
        f"{article['title']} | News", f"<article><h1>{escape(article['title'])}</h1>{paragraphs}</article>", head
    )


def record(kind, url, content_type, block, more=""):
    header = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nWARC-Date: 2026-03-14T00:00:00Z\r\n{more}"
        f"Content-Type: {content_type}\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return header.encode() + block + b"\r\n\r\n"


def http(body, url="https://paper.example/story", status="200 OK", headers="Content-Type: text/html", more=""):
    block = f"HTTP/1.1 {status}\r\n{headers}\r\n\r\n".encode() + (body if isinstance(body, bytes) else body.encode())
    return record("response", url, "application/http; msgtype=response", block, more)


def response(article):
    return http(page(article), article["url"])


def warc(*records):
    return b"".join(gzip.compress(each, compresslevel=1) for each in records)


def edited(text, rng):
    """As a subscriber runs a wire story: its own dateline and footer, a few words changed, perhaps the end cut."""
    words = text.split(" ")
    for place in rng.sample(range(len(words)), 3):
        words[place] = "reportedly" if words[place].isalpha() and len(words[place]) > 6 else words[place]
    return (
        f"CITY {rng.choice('ABCDEFG')} (Wire) - {' '.join(words[: len(words) - rng.choice([0, 20])])} Copyright Wire."
    )
