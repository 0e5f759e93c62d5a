import json
import random
import shutil

import pytest
import torch

from endorsum.bart.hub import find_model
from endorsum.bart.weights import load_bart, load_bert
from endorsum.errors import ModelError
from tests import tiny


@pytest.mark.parametrize("kind", ["bert", "roberta"])
@pytest.mark.parametrize("layer", [2, None])
def test_packed_encoder_equals_transformers(tmp_path, kind, layer):
    theirs, rng = tiny.random_encoder(kind), random.Random(0)
    ours = load_bert(find_model(tiny.save(theirs, tmp_path)), layer)
    sequences = sorted((tiny.random_tokens(rng, tiny.VOCABULARY, longest=6) for _ in range(12)), key=len)
    expected = [
        theirs(torch.tensor([each]), output_hidden_states=True).hidden_states[layer or 3][0] for each in sequences
    ]
    torch.testing.assert_close(ours(sequences), torch.cat(expected), atol=1e-4, rtol=1e-4)


def test_control_tokens_in_text_are_text(tokenizer):
    text = "A <mask> and </s> and <s> and <pad>."
    tokens = tokenizer.encode([text])[0].ids
    assert all(4 <= token < tiny.VOCABULARY for token in tokens)
    assert tokenizer.decode(tokenizer.framed(tokens)) == text


def edit_config(**values):
    def edit(folder):
        (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | values))

    return edit


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "model.safetensors").rename(folder / "pytorch_model.bin"), "safetensors only"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"junk"), "cannot load model.safetensors"),
        (lambda folder: (folder / "config.json").write_text("{"), "not a JSON object"),
        (edit_config(model_type="t5"), "of type t5; need bart"),
        (edit_config(activation_function="relu"), "only gelu"),
        (edit_config(decoder_layers=3), "lacks 'decoder.layers.2"),
    ],
)
def test_a_model_that_cannot_run_is_refused_with_the_cause(tiny_bart, tmp_path, damage, message):
    damage(shutil.copytree(tiny_bart, tmp_path, dirs_exist_ok=True))
    with pytest.raises(ModelError, match=message):
        load_bart(find_model(str(tmp_path)))


def test_a_missing_folder_is_named():
    with pytest.raises(ModelError, match="/no/such/model is not a folder"):
        find_model("/no/such/model")


def test_a_folders_revision_follows_its_content(tiny_bart, tmp_path):
    copy = shutil.copytree(tiny_bart, tmp_path / "copy")
    assert find_model(str(copy)).revision == find_model(tiny_bart).revision
    assert find_model(tiny.save(tiny.random_bart(1), copy)).revision != find_model(tiny_bart).revision
