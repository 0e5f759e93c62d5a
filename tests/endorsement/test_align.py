from dataclasses import replace

import pytest
import torch
from bert_score.utils import bert_cos_score_idf, get_bert_embedding
from transformers import AutoModel, AutoTokenizer

from endorsum.bart.hub import find_model
from endorsum.bart.tokenizer import Tokenizer
from endorsum.bart.weights import load_bert
from endorsum.config import AlignmentSettings
from endorsum.endorsement.align import HardAligner, Pairing, SoftAligner
from endorsum.endorsement.tokens import tokenize
from endorsum.text import single_spaced
from tests import tiny

WINDOWS = AlignmentSettings(context="window")
ARTICLE = "The ferry struck a reef on Monday. Nine people were treated in hospital."
SYNOPSES = ["All 212 people were rescued. Nine were hurt.", "The council voted to replace the bridge."]


def soft_aligner(name, settings=WINDOWS, layer=None):
    files = find_model(name)
    return SoftAligner(load_bert(files, layer), Tokenizer(files), settings)


def scores_of(aligner, article, synopses):
    texts = tokenize(aligner.tokenizer, [article, *synopses])
    return aligner.scores([Pairing(texts[:1], texts[1:])])[0]


def check_against_bert_score(name, layer):
    folder = find_model(name).folder
    model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder, add_prefix_space=True)
    tokenizer.model_max_length = 128
    model.encoder.layer = model.encoder.layer[:layer]
    weights = dict.fromkeys(range(len(tokenizer)), 1.0) | {tokenizer.cls_token_id: 0, tokenizer.sep_token_id: 0}

    def embed(text):
        return torch.nn.functional.normalize(get_bert_embedding([text], model, tokenizer, weights, device="cpu")[0][0])

    ours = scores_of(soft_aligner(name, layer=layer), ARTICLE, SYNOPSES)
    similarities = torch.stack([(embed(ARTICLE)[1:-1] @ embed(synopsis).T).amax(1) for synopsis in SYNOPSES], 1)
    torch.testing.assert_close(ours, similarities, atol=1e-4, rtol=0)
    precision = bert_cos_score_idf(model, SYNOPSES, [ARTICLE] * 2, tokenizer, weights, device="cpu")[:, 0]
    torch.testing.assert_close(ours.mean(0), precision, atol=1e-4, rtol=0)


def test_soft_scores_equal_bert_scores(tiny_aligner):
    check_against_bert_score(tiny_aligner, layer=2)


@pytest.mark.real_weights
@pytest.mark.parametrize(
    ("name", "layer"), [("sentence-transformers/all-MiniLM-L6-v2", 6), ("FacebookAI/roberta-large", 17)]
)
def test_soft_scores_equal_bert_scores_on_real_weights(name, layer):
    check_against_bert_score(name, layer)


def test_the_baseline_rescales(tiny_aligner):
    raw = scores_of(soft_aligner(tiny_aligner), ARTICLE, SYNOPSES)
    rescaled = scores_of(soft_aligner(tiny_aligner, replace(WINDOWS, baseline=0.75)), ARTICLE, SYNOPSES)
    torch.testing.assert_close(rescaled, raw * 4 - 3)


def test_a_long_article_is_embedded_whole_in_windows_of_whole_sentences(tiny_aligner):
    aligner, text = soft_aligner(tiny_aligner), " ".join(tiny.TEXTS)
    [article] = tokenize(aligner.tokenizer, [text])
    windows = [aligner.tokenizer.decode(window) for window in aligner.windows(article)]
    assert len(windows) > 5
    assert all(window.endswith(".") for window in windows)
    assert " ".join(windows) == single_spaced(text)
    assert scores_of(aligner, text, SYNOPSES).shape == (len(article.offsets), 2)


def test_sentence_by_sentence_a_score_ignores_the_neighbours(tiny_aligner):
    aligner = soft_aligner(tiny_aligner, AlignmentSettings(context="sentence"))
    alone = scores_of(aligner, "The ferry struck a reef on Monday.", SYNOPSES)
    torch.testing.assert_close(scores_of(aligner, ARTICLE, SYNOPSES)[: len(alone)], alone)


def test_hard_scores_match_tokens_in_any_letter_case(tokenizer):
    scores = scores_of(HardAligner(tokenizer, WINDOWS), "The ferry and\nthe council", ["the council", "and ferry"])
    assert scores.T.tolist() == [[1, 0, 0, 1, 1], [0, 1, 1, 0, 0]]
