"""Plain text: a file of one article, and Multi-News's files of one event a line."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from endorsum.records import MAX_ARTICLE_CHARACTERS
from endorsum.sources.pieces import Piece
from endorsum.sources.streams import check_utf8, open_text, read_lines

MULTI_NEWS_SEPARATOR = re.compile(r"(?<!\S)(?:\|{5}|story_separator_special_tag)(?!\S)")
MULTI_NEWS_NEWLINE = re.compile(r"NEWLINE_CHAR|\n")


def place_in_folder(piece: Piece) -> dict[str, str]:
    """A file's path is its id, and a subfolder is an event."""
    name = PurePosixPath(piece.file.name)
    return {"id": str(name), "event_id": str(name.parent) if name.parent.parts else ""}


def read_text_file(piece: Piece) -> Iterator[tuple[str, object]]:
    with open_text(piece) as file:
        text = file.read(MAX_ARTICLE_CHARACTERS + 1)
    if MULTI_NEWS_SEPARATOR.search(text.lstrip().partition("\n")[0]):
        yield from read_multi_news(piece)
    else:
        yield "", place_in_folder(piece) | {"text": check_utf8(text)}


def read_multi_news(piece: Piece) -> Iterator[tuple[str, object]]:
    name = piece.file.name.removesuffix(piece.file.compression or "")
    return read_lines(piece, lambda line, number: {"id": f"{name}:{number}", "articles": multi_news_articles(line)})


def multi_news_articles(line: str) -> list[str]:
    texts = (
        "\n".join(map(str.strip, MULTI_NEWS_NEWLINE.split(text))).strip() for text in MULTI_NEWS_SEPARATOR.split(line)
    )
    return [text for text in texts if text]
