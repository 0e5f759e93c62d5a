"""Which sentences of an article are its story, and which are the page around it."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from endorsum.english.attribution import VERB
from endorsum.english.sentences import ends_sentence, paragraph_spans, sentence_spans, sentences_within
from endorsum.english.wording import PAST_OR_FUTURE, outside_quotations
from endorsum.events.copies import originals, publisher_of
from endorsum.records import Article, Event, Span
from endorsum.text import content_stems, single_spaced, word_count

# A line is the outlet's own once this many of its articles have it, under titles that it has nothing to do with.
BOILERPLATE_ARTICLES = 3
# A paragraph is about the event if the other articles hold this share of its words.
ON_TOPIC = 0.4
# It is about something else with only this share, and in a round-up this share of the paragraphs is.
OFF_TOPIC = 0.15
ROUND_UP = 0.4
# A word in more paragraphs than these belongs to the article's own subject, and not to one item.
ITEM_PARAGRAPHS = 2
SHORTEST_CLAUSE = 12

PLACE = r"[A-Z][A-Z.'’ /-]{2,30}(?:, [A-Z][\w. ]{1,25}){0,2}"
DASH = r"(?:--|>>|[—–―_:|-])"
AGENCY = r"\((?:AP|AFP|Reuters|CNN\w*(?: Business)?|Xinhua|UPI|Bloomberg)\)"
NO_PARTY = r"(?![DRI][-–.)])[A-Z][\w. /-]{1,30}"
DATELINE = re.compile(
    rf"(?:(?:{PLACE} ?|[A-Z][\w.,' -]{{2,30}}(?=\(CNN))?{AGENCY} ?{DASH}?"
    rf"|(?:\[?[A-Z][\w.,'/\]-]* ){{0,4}}(?:\d+ \({NO_PARTY}\) ?{DASH}?|\({NO_PARTY}\) ?{DASH})"
    # An acronym before a hyphen, or before two dashes, is a subject: "NASA -- Boeing's customer -- said".
    rf"|(?![A-Z]{{3,4}} {DASH} .* {DASH} [a-z]|[A-Z.]{{2,4}} - ){PLACE}(?: ?(?:[—―]|>>)| {DASH}(?= )|--)"
    r"|(?:[A-Z][a-z][\w.]*,? ){1,3}(?:\d{1,2} )?(?:--|[—–―]|-(?= (?:The|An?|[A-Z]\w+ [A-Z]\w+) )) (?!.* (?:--|[—–―-]) )"
    r"|(?i:breaking(?: news)?|update[d\d ]*|correction|exclusive|just in) ?[:–—-]"
    rf"|(?P<label>{PLACE}|[A-Z][a-z]+(?: [A-Z][a-z]+)?) ?:)"
    r"\s*(?=\W{0,2}[A-Z0-9])"
)
LABEL = re.compile(r"\W{0,3}[A-Z][\w'’]*(?: [\w'’]+){0,3} ?(?::|\||>>|»)(?= ?\W?[A-Z]|$)")
POINTS_ELSEWHERE = re.compile(r"\W*(?:also|read|related|see|watch|more|listen|photo|image|file|video|source)\b", re.I)
CREDIT = re.compile(
    r"\b(?:Photo|Image|Picture|Pic|Credit|Illustration)s?(?: credit| courtesy)?(?::| by\b|/)|Getty Images(?! [a-z])|"
    r"\b(?:AP|AFP|[Ff]ile) [Pp]hoto\b|REUTERS/|/(?:Reuters|AP|AFP|EPA)\b|\((?:L|left|right|centre|center|pictured)\)"
)
# A caption tells in the present tense what happened on a day that it names at its end, or with the year.
CAPTION_DATE = re.compile(r"\b[A-Z][a-z]{2,8}\.? \d{1,2}, \d{4}\b|\b\d{1,2} [A-Z][a-z]{2,8},? \d{4}\b|, \w+day\.$")
NOTICE = re.compile(
    r"^(?:By|BY) [A-Z]\S+ [A-Z]|©|https?://|www\.|\.com/|@\w|^\(.*\)\.?$|^Here(?: is| are|['’]s)\b|^Copyright \W?\d|"
    r"^(?:[A-Z][\w.'’-]* ){2,3}(?:is an? |covers |writes )[\w ,-]{0,40}?(?:reporter|correspondent|writer|journalist|"
    r"editor|columnist)\b|"
    r"(?i:\b(?:we use|site uses|accept(?: all)?) cookies|\bour (?:cookie|privacy|journalism|newsletter)|\bclick here|"
    r"all rights reserved|\bcontributed (?:to this (?:report|story|article)|reporting)|"
    r"\b(?:earlier|previous) version of this|\b(?:opinions|views) expressed\b|\bfollow (?:him|her|us) (?:on|at)\b|"
    r"^the post .* (?:appeared first|first appeared) on\b|^the writer is\b|"
    r"^(?:(?:additional )?reporting|editing|writing) by|^(?:full )?text of\b|^the following (?:is|are)\b|"
    r"^(?:editors?|eds)\b\W*s? ?(?:note|:)|^this (?:article|story|post|is a (?:developing|breaking))\b|"
    r"^(?:please|subscribe|sign up|stay tuned|check back)\b|"
    r"^(?:follow|read|watch|listen|download|share|join|view) (?:the|this|our|us|more|on|to|live|all)\b)"
)
# The label of a button or a link, left inside a paragraph with whatever it showed.
BUTTON = re.compile(r"^(?:CLOSE|PLAY|VIDEO) |\w MORE\b")
READER = re.compile(r"\b[Yy]our?\b")
CUT_OFF = re.compile(r"(?:…|\.\.\.)\W{0,8}$|\[\+\d+ chars\]|\[(?:…|\.\.\.)\]")
OPENS_WITH_AN_ASIDE = re.compile(r"(?:After|Although|As|Despite|Following|If|In|On|When|While|With|\w+ing)\b")
CAPITALISED = re.compile(r"\b(?!\w+day)[A-Z][a-z]{2,}")

Boilerplate = Collection[tuple[str, str]]  # sources and their lines


def find_boilerplate(events: Iterable[Event]) -> Boilerplate:
    """The lines that an outlet repeats from article to article, whatever each is about."""
    by_source = defaultdict[str, list[Article]](list)
    for event in events:
        for article in originals(event):
            if article.url:
                by_source[publisher_of(article)].append(article)
    subjects = defaultdict[tuple[str, str], set[str]](set)
    for source, own in by_source.items():
        if len(own) >= BOILERPLATE_ARTICLES:
            for article in own:
                for line in filter(None, map(str.strip, article.text.splitlines())):
                    subjects[source, line].add(article.title or article.text[:200])
    repeated = {key: titles for key, titles in subjects.items() if len(titles) >= BOILERPLATE_ARTICLES}
    return {key for key, titles in repeated.items() if count_unrelated(key[1], titles) >= BOILERPLATE_ARTICLES}


def count_unrelated(line: str, titles: Iterable[str]) -> int:
    words = content_stems(line)
    return sum(words.isdisjoint(content_stems(title)) for title in titles)


def story_sentences(articles: Sequence[Article], boilerplate: Boilerplate = ()) -> list[list[Span]]:
    """The story's sentences in each of an event's articles. An article may have none, but an event always has some."""
    paragraphs = [list(story_paragraphs(article, boilerplate)) for article in articles]
    stories = [[span for paragraph in own for span in paragraph] for own in without_other_news(articles, paragraphs)]
    if not any(stories):
        stories = [whole_clauses(article.text) for article in articles]
    if not any(stories):
        stories = [any_text(article.text) for article in articles]
    return stories


def story_paragraphs(article: Article, boilerplate: Boilerplate) -> Iterator[list[Span]]:
    text = article.text
    source = publisher_of(article)
    has_begun = False
    for paragraph in paragraph_spans(text):
        line = text[paragraph.start : paragraph.end].strip()
        if (
            (source, line) in boilerplate
            or (line == article.title and len(line) < len(text) / 2)
            or BUTTON.search(line)
        ):
            continue
        # A label before the story has begun says where it happened. A later one announces something else.
        label = LABEL.match(line)
        is_story_label = label and (VERB.search(label[0]) or re.match(r"(?i)update|correction", line))
        if label and not is_story_label and (has_begun or POINTS_ELSEWHERE.match(line)):
            continue
        spans = list(sentences_within(text, after_dateline(text, paragraph)))
        if len(spans) <= 3 and CREDIT.search(line):
            continue
        spans = [after_dateline(text, span) if not has_begun else span for span in spans]
        kept = [span for span in spans if is_story(single_spaced(text[span.start : span.end]))]
        if kept:
            has_begun = True
            yield kept


def after_dateline(text: str, span: Span) -> Span:
    opening = text[span.start : min(span.end, span.start + 300)]
    dateline = DATELINE.match(opening)
    if not dateline or (dateline["label"] and is_speaker(dateline["label"], text)):
        return span
    return Span(span.start + dateline.end(), span.end)


def is_speaker(label: str, text: str) -> bool:
    return bool(re.search(rf"\b{re.escape(label)} (?:said|says|told)\b", text[:5000], re.I))


def is_story(sentence: str) -> bool:
    if not ends_sentence(sentence) or CUT_OFF.search(sentence) or sentence.isupper():
        return False
    if CREDIT.search(sentence) or (CAPTION_DATE.search(sentence) and not PAST_OR_FUTURE.search(sentence)):
        return False
    if LABEL.match(sentence) and POINTS_ELSEWHERE.match(sentence):
        return False
    return not NOTICE.search(sentence) and not READER.search(outside_quotations(sentence))


def without_other_news(articles: Sequence[Article], paragraphs: list[list[list[Span]]]) -> Iterator[list[list[Span]]]:
    """A round-up keeps only its paragraphs on this event. Most of its others are about names of their own."""
    texts = [
        [article.text[spans[0].start : spans[-1].end] for spans in own]
        for article, own in zip(articles, paragraphs, strict=True)
    ]
    words = [list(map(content_stems, own)) for own in texts]
    holders = defaultdict[str, set[int]](set)
    for number, article in enumerate(articles):
        for word in content_stems(article.title or "").union(*words[number]):
            holders[word].add(number)
    for number, own in enumerate(paragraphs):
        on_topic = [sum(len(holders[word]) > 1 for word in each) >= ON_TOPIC * len(each) for each in words[number]]
        topic = set[str]().union(*(each for each, is_on in zip(words[number], on_topic, strict=True) if is_on))
        counts = Counter(word for each in words[number] for word in each)
        topic |= {word for word, count in counts.items() if count > ITEM_PARAGRAPHS}
        strays = [is_other_news(*each, topic) for each in zip(texts[number], words[number], strict=True)]
        named = sum(
            is_stray and bool(CAPITALISED.search(text, 1, 60))
            for is_stray, text in zip(strays, texts[number], strict=True)
        )
        is_round_up = any(on_topic) and sum(strays) >= max(2, ROUND_UP * len(own)) and named > 0
        yield [spans for spans, is_on in zip(own, on_topic, strict=True) if is_on or not is_round_up]


def is_other_news(paragraph: str, words: frozenset[str], topic: set[str]) -> bool:
    has_own_name = bool(content_stems(" ".join(CAPITALISED.findall(paragraph[:60]))) - topic)
    return has_own_name and len(words & topic) <= OFF_TOPIC * len(words)


def whole_clauses(text: str) -> list[Span]:
    """A teaser that was cut off, up to its last comma, if a main clause ends there."""
    cut = CUT_OFF.search(text)
    start = after_dateline(text, Span(len(text) - len(text.lstrip()), len(text))).start
    end = text.rfind(", ", start, cut.start()) if cut else -1
    clause = text[start : max(start, end)]
    is_whole = word_count(clause) >= SHORTEST_CLAUSE and not OPENS_WITH_AN_ASIDE.match(clause)
    return [Span(start, end)] if is_whole and len(sentence_spans(clause)) == 1 else []


def any_text(text: str) -> list[Span]:
    marker = re.search(r"(?<=\S) ?\[(?:\+\d+ chars|…|\.\.\.)\]", text)
    return [after_dateline(text, span) for span in sentence_spans(text[: marker.start()] if marker else text)]
