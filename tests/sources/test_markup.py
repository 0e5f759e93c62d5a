import pytest

from endorsum.sources.markup import plain_text
from endorsum.sources.readings import read_event


@pytest.mark.parametrize(
    "text",
    [
        '<div class="body"><p>Zoë&#8217;s <a href="/x?a=1&b=2">ferry</a> sank.</p>\n<p>R&amp;D stopped.</p></div>',
        "<figure><img src=a><figcaption>A ferry.</figcaption></figure>Zoë’s ferry sank.<br/><br>R&D stopped.",
        "&lt;p&gt;Zoë&amp;rsquo;s ferry sank.&lt;/p&gt;&lt;p&gt;R&amp;amp;D stopped.&lt;/p&gt;",
        "<form><P>Zoë’s ferry sank.<script async>track(1 < 2)</script><!-- <b>x</b> --><P>R&D stopped.",
        "<div>" * 1000 + "Zoë’s ferry sank.<p>R&D stopped.</p>",
    ],
)
def test_html_becomes_paragraphs(text):
    assert plain_text(text) == "Zoë’s ferry sank.\n\nR&D stopped."


@pytest.mark.parametrize("text", ["If a <b and c> d, AT&T wins.\n\n\n", "The <div> tag, <mask> and </s>.", "a&notes;"])
def test_plain_text_stays_as_it_is(text):
    assert plain_text(text) == text


def test_titles_are_read_alike_and_markup_alone_is_no_text():
    articles = [{"title": "<b>Ferry</b> &amp; tug sink", "text": "Both sank."}, {"text": "<p><img src=a></p>"}]
    _, event, [rejection], _ = read_event({"articles": articles}, "", "line 1")
    assert (event.articles[0].title, rejection.reason) == ("Ferry & tug sink", "the text is empty")


def test_a_hover_card_is_taken_out_of_its_sentence():
    card = "Ruthanne IlvesFerry inquiry opens in May Mayor jailed over bribes MORE"
    assert plain_text(f"Captain Ruth Ilves {card} resigned.") == "Captain Ruth Ilves resigned."
