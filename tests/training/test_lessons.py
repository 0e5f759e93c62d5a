from endorsum.config import PseudoDocumentSettings
from endorsum.endorsement.ledes import Ledes
from endorsum.endorsement.select import pseudo_document
from endorsum.endorsement.votes import Candidate
from endorsum.english.sentences import sentence_spans
from endorsum.records import Article, Endorsement, Segment
from endorsum.training.lessons import supported_target, with_sources_held_out
from tests import tiny

STRUCK = "A ferry struck a reef near Port Ansel in thick fog."
RESCUED = "Lifeboats rescued all 212 passengers within four hours."


def target(reference, tokenizer):
    ledes = Ledes(tiny.dossier(f"{STRUCK} {RESCUED}"))
    return supported_target(reference, pseudo_document(ledes, tokenizer, PseudoDocumentSettings(), 60), ledes, 60)


def test_only_what_the_source_supports_is_learnt(tokenizer):
    first = "In fog, a ferry struck a reef near Port Ansel."
    assert target(f"{first} Outlets on the left blamed the owners.", tokenizer) == first
    assert target(f"{first} Lifeboats rescued 221 passengers.", tokenizer) == f"{first} {RESCUED}"
    assert target(f"Outlets on the left blamed the owners. {first}", tokenizer) == ""


def test_a_source_that_is_held_out_leaves_neither_text_nor_votes(tokenizer):
    texts = {"a": STRUCK, "b": "A ferry is stuck on a reef.", "a/2": "Fog put a ferry on a reef."}
    candidates = [
        Candidate(
            Article(text, name, url=f"https://{name[0]}.example.com/"),
            sentence_spans(text),
            Endorsement(name, None, [Segment(0, len(text), voter) for voter in texts]),
        )
        for name, text in texts.items()
    ]
    lessons = list(with_sources_held_out(candidates))
    [lesson] = [each for each in lessons if each.texts != [texts["b"]]]
    [passage] = pseudo_document(lesson.ledes, tokenizer, PseudoDocumentSettings(), 60)
    assert (len(lessons), passage.text, set(passage.votes)) == (2, texts["b"], {1})
    assert not list(with_sources_held_out(candidates[::2]))
