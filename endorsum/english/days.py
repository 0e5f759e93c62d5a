"""Turning "today" and "yesterday" into the day that an article meant."""

import re
from collections.abc import Sequence
from datetime import UTC, date, time, timedelta, tzinfo
from typing import NamedTuple

import pytz

from endorsum.english.sentences import sentences
from endorsum.english.wording import PAST_OR_FUTURE, outside_quotations
from endorsum.events.copies import host_of
from endorsum.records import Article
from endorsum.text import content_stems

WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
OFFSETS = {"yesterday": -1, "last night": -1, "last evening": -1, "tomorrow": 1}
UNSAID = "\n"  # which no single-spaced sentence holds
OPENING_CHARACTERS = 600
MOST_CONSULTED = 10
SAME_FACT = 0.3
# From this hour on, a story that says "yesterday" was written for the next morning's paper.
PAPERS_CLOSE = 21
EVENING_IN_ASIA = 17  # in UTC
MAIN_ZONES = {"au": "Australia/Sydney", "br": "America/Sao_Paulo", "ca": "America/Toronto", "ru": "Europe/Moscow"}
SOLD_ABROAD = ("ai", "am", "cc", "co", "fm", "io", "ly", "me", "to", "tv", "ws")

RELATIVE_DAY = re.compile(
    r"(?:(?:\b[Ee]arlier|\b[Ll]ater) (?=to|this))?"
    r"(?P<day>(?:^|\b(?=[a-z]))(?i:today|yesterday|tomorrow|tonight|last (?:night|evening)|this (?:morning|afternoon|"
    r"evening)))\b"
    r"(?: ?\( ?(?:[A-Z][a-z]+\.? )?(?P<number>\d\d?)(?:st|nd|rd|th)?(?: [A-Z][a-z]+)? ?\))?"
    r"(?:,? [A-Z][a-z]{2,5}day\b,?(?= [a-z]|\.)| \([A-Z][a-z]{2,5}day\))?"
)
NUMBERED_WEEKDAY = re.compile(
    rf"\b({'|'.join(WEEKDAYS)})((?: night| morning| afternoon| evening)?) \(\d\d?(?:st|nd|rd|th)?\)"
)
JUST_NOW = re.compile(r",?(?: just| only)? (?:a (?:short|little) while|moments|a few minutes) ago\b")
NEEDS_NO_ON = re.compile(
    r"\b(?:from|until|till|since|by|of|for|to|than|on|before|after|through|early|late|between|\w+day and) $", re.I
)
SUBJECT = re.compile(r" (?:is|was|will be|mark(?:s|ed)|saw|sees|brings|brought)\b")
UNDER_WAY = re.compile(r"\b(?:is|are) (?:\w+ing|to|\w+ to)\b|^[^.]*$")
WEEKDAY = re.compile(rf"\b(?:{'|'.join(WEEKDAYS)})\b")
PART_OF_DAY = re.compile(r"night|morning|afternoon|evening")


class Today(NamedTuple):
    day: date
    is_sure: bool = True


def local_days(articles: Sequence[Article]) -> list[Today | None]:
    """The day that each article calls today.

    Times are in UTC, and a paper is written for the next morning, so that day may be one off. An article's own
    "today (21)" settles it. Otherwise its country does, and the weekday that the event's other openings name.
    """
    return [local_day(article, articles[:MOST_CONSULTED]) for article in articles]


def local_day(article: Article, others: Sequence[Article]) -> Today | None:
    if article.time is None or not 1 < article.time.year < 9999:
        return None
    local = article.time.astimezone(zone_of(article) or UTC)
    days = [local.date() + timedelta(shift) for shift in (0, 1, -1)]
    mentions = list(RELATIVE_DAY.finditer(article.text, 0, 4 * OPENING_CHARACTERS))
    for mention in mentions:
        for day in days:
            if mention["number"] and meant(mention, day).day == int(mention["number"]):
                return Today(day)
    if not mentions:
        return Today(days[0])
    is_yesterday = mentions[0]["day"].lower() == "yesterday"
    if zone_of(article):
        is_tomorrows_paper = local.hour >= PAPERS_CLOSE and is_yesterday
        possible = [days[1], days[0]] if is_tomorrows_paper else [days[0]]
    elif local.time() == time():  # a day with no time
        possible = [days[0]]
    else:
        possible = [days[0], days[1] if local.hour >= 12 else days[2]]
    named = weekdays_of_same_fact(article, mentions[0], others)
    for day in possible:
        if WEEKDAYS[meant(mentions[0], day).weekday()] in named:
            return Today(day)
    may_be_tomorrows_paper = not zone_of(article) and local.hour >= EVENING_IN_ASIA and is_yesterday
    return Today(possible[0], is_sure=not named and not may_be_tomorrows_paper)


def weekdays_of_same_fact(article: Article, mention: re.Match[str], others: Sequence[Article]) -> set[str]:
    words = content_stems(article.text[max(0, mention.start() - 100) : mention.end() + 100])
    openings = (each.text[:OPENING_CHARACTERS] for each in others if each is not article)
    dated = (sentence for opening in openings if WEEKDAY.search(opening) for sentence in sentences(opening))
    same = (each for each in dated if len(words & content_stems(each)) >= max(1, SAME_FACT * len(words)))
    return {day for sentence in same for day in WEEKDAY.findall(sentence)}


def zone_of(article: Article) -> tzinfo | None:
    """That of the country in its address, unless its time is only a day."""
    ending = (host_of(article.url) or "").rpartition(".")[2]
    zones = pytz.country_timezones.get("gb" if ending == "uk" else ending)
    if not zones or ending in SOLD_ABROAD or not article.time or article.time.time() == time():
        return None
    return pytz.timezone(MAIN_ZONES.get(ending, zones[0]))


def meant(mention: re.Match[str], today: date) -> date:
    return today + timedelta(OFFSETS.get(mention["day"].lower(), 0))


def with_days_named(sentence: str, today: Today | None, by_date: bool = False) -> str:
    """Quotations stay as they were said. `by_date` is for events too long for a weekday to be clear."""
    sentence = JUST_NOW.sub("", NUMBERED_WEEKDAY.sub(r"\1\2", sentence))
    if today is None:
        return sentence

    def named(mention: re.Match[str]) -> str:
        if outside_quotations(sentence)[mention.start()] == " ":
            return mention[0]
        # In the plain present, it means these days.
        if mention[0].lower() == "today" and not (PAST_OR_FUTURE.search(sentence) or UNDER_WAY.search(sentence)):
            return mention[0]
        day = meant(mention, today.day)
        name = f"{MONTHS[day.month - 1]} {day.day}" if by_date else WEEKDAYS[day.weekday()]
        part = PART_OF_DAY.search(mention["day"].lower())
        if part and not by_date:
            name = f"{name} {part[0]}"
        is_subject = mention.start() == 0 and SUBJECT.match(sentence, mention.end())
        if (
            is_subject
            or sentence.startswith(("'s", "’s"), mention.end())
            or NEEDS_NO_ON.search(sentence, 0, mention.start())
        ):
            return name
        if not today.is_sure and mention.start():  # no day is better than a wrong one
            return UNSAID
        return f"on {name}" if mention.start() else f"On {name}"

    return RELATIVE_DAY.sub(named, sentence).replace(f" {UNSAID}", "").replace(UNSAID, "")
