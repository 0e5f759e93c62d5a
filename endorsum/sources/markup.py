"""Text fields that hold HTML, as feeds and exports often give them."""

import html
import html.entities
import re

from lxml import etree

BLOCKS = "p|div|hr|li|ul|ol|h[1-6]|tr|table|blockquote|section|article|header|main|body|html|dd|dt|dl|pre|form"
INLINE = "a|span|strong|em|b|i|u|font|sup|sub|small|td|th|time|cite|q|mark|code|center|figure"
NO_STORY = (
    "script",
    "style",
    "figure",
    "figcaption",
    "iframe",
    "aside",
    "nav",
    "footer",
    "noscript",
    "video",
    "svg",
    "button",
    "del",
)

BLOCK = re.compile(BLOCKS)
# A story may quote a tag. Only one that is closed, a paragraph, a line break or a picture shows that the field is HTML.
MARKUP = re.compile(rf"</(?:{BLOCKS}|{INLINE})>|<(?:p|br|img)(?:\s+[\w:-]+\s*=\s*[\"']|\s*/?>)", re.I)
ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]\w{1,9});")
# What a linked name shows under the pointer, flattened into the sentence: the name again, headlines, and a button.
HOVER_CARD = re.compile(
    r"\b([A-Z][\w'’-]{1,30})(?: [\w.,()\"'’-]{1,30}){1,5}? \1(?=[A-Z0-9'‘“\"])[^\n]{20,600}? MORE\b"
)


def plain_text(text: str) -> str:
    """Paragraphs of plain text. Text that was never HTML comes back as it is."""
    # Twice, because feeds escape their HTML, and exports escape that again.
    for _ in range(2):
        text = without_tags(text) if MARKUP.search(text) else ENTITY.sub(character_of, text)
    return HOVER_CARD.sub(r"\1", text) if " MORE" in text else text


def character_of(entity: re.Match[str]) -> str:
    is_known = entity[0][1] == "#" or entity[0][1:] in html.entities.html5
    return html.unescape(entity[0]) if is_known else entity[0]


def without_tags(text: str) -> str:
    parser = etree.HTMLParser(target=TextCollector(), encoding="utf-8")
    collected = etree.fromstring(text.replace("<![CDATA[", "").replace("]]>", "").encode(), parser)
    return "\n\n".join(filter(None, map(str.strip, collected.split("\n\n"))))


class TextCollector:
    """A target for lxml's parser. It builds no tree, so no depth of nesting loses text."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.hidden = 0

    def start(self, tag: str, attributes: object) -> None:
        self.hidden += tag in NO_STORY
        self.parts.append("\n" if tag == "br" else self.gap(tag))

    def end(self, tag: str) -> None:
        self.hidden -= tag in NO_STORY
        self.parts.append(self.gap(tag))

    def data(self, text: str) -> None:
        if not self.hidden:
            self.parts.append(text)

    def close(self) -> str:
        return "".join(self.parts)

    @staticmethod
    def gap(tag: str) -> str:
        if tag in ("td", "th"):
            return " "
        return "\n\n" if BLOCK.fullmatch(tag) or tag == "figure" else ""
