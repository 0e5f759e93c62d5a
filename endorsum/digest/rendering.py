"""Filling the templates. Every value is escaped, and only http and https addresses become links."""

import re
from datetime import datetime
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from endorsum.events.copies import host_of

WEB_ADDRESS = re.compile(r"https?://[^\s/\\]", re.IGNORECASE)
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def day(time: datetime) -> str:
    return f"{time.day} {time:%b} {time.year}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {re.sub('y$', 'ie', noun)}s"


@cache
def environment() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {"day": day, "counted": counted, "host": host_of}
    templates.tests["web_address"] = lambda url: bool(url and WEB_ADDRESS.match(url))
    return templates


def render(template: str, **values: object) -> bytes:
    return NOT_IN_XML.sub("\ufffd", environment().get_template(template).render(values)).encode()
