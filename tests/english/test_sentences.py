import random

import pytest

from endorsum.english.sentences import MAX_SENTENCE_CHARACTERS, sentence_spans, sentences


def test_sentences():
    text = " A heading\r\n \r\nLt. Gen. Smith met the\nU.S. envoy on Sept. 3.  It rained."
    assert sentences(text) == ["A heading", "Lt. Gen. Smith met the\nU.S. envoy on Sept. 3.", "It rained."]


def test_a_plain_word_is_no_abbreviation():
    expected = ["He sold the state bank.", "It cost approx. Euro 5 million last month.", '"We are glad," he said.']
    assert sentences(" ".join(expected)) == expected


@pytest.mark.parametrize("seed", range(30))
def test_sentences_are_bounded_and_lose_no_text(seed):
    rng = random.Random(seed)
    bits = [
        "word ",
        "End. ",
        "Lt. ",
        "\n",
        "\n\n",
        "  ",
        '"',
        "...",
        "!?" * 9,
        "é",
        "\u00a0",
        "\x1f",
        "x" * 300,
        "no stop " * 60,
    ]
    text = "".join(rng.choices(bits, k=60))
    found = [text[start:end] for start, end in sentence_spans(text)]
    assert "".join("".join(found).split()) == "".join(text.split())
    assert all(0 < len(each) <= MAX_SENTENCE_CHARACTERS and each == each.strip() for each in found)


@pytest.mark.parametrize(
    "sentence",
    [
        "Smt. Leela Varn gave Rs. 40 crore to Acme Corp. Chairman A.H.M. Perera.",
        "Ven. Tissa met U.S. Army Sgt. J. D. Marsh at 5 p.m. Monday.",
        '"It was dark," she said.',
        "She called it “a very long night.”",
    ],
)
def test_a_sentence_is_not_cut_inside_and_keeps_its_quotation_marks(sentence):
    assert sentences(f"It rained. {sentence} {sentence} It snowed.") == ["It rained.", sentence, sentence, "It snowed."]


def test_a_single_line_break_ends_a_paragraph_unless_it_wraps_a_line():
    wrapped = "A grain barge struck the bridge at\nKessing, and the county engineer\nLena Ostrow closed it."
    assert sentences(f"Crew tested\n{wrapped}") == ["Crew tested", wrapped]
