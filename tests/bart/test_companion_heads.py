import random

import pytest
import torch
from transformers import BartForConditionalGeneration

from endorsum.bart import attention
from endorsum.bart.hub import find_model
from endorsum.bart.model import Source
from endorsum.bart.packing import Packing
from endorsum.bart.weights import load_bart
from tests import tiny

RNG = random.Random(0)
TOKENS = [0, *(RNG.randrange(4, tiny.VOCABULARY) for _ in range(30)), 2]
VOTES = [0, *(RNG.randint(0, 3) for _ in range(30)), 0]
TARGET = [2, 0, 11, 12, 13, 14]


class Transcription(torch.nn.Module):
    """Eq. 6 to 11, loop by loop, in the place of transformers' cross-attention."""

    def __init__(self, attention, projections):
        super().__init__()
        self.attention, self.projections = attention, projections

    def forward(self, hidden_states, key_value_states, **_):
        attention, size = self.attention, self.attention.head_dim
        output = attention.out_proj.bias.repeat(hidden_states.shape[1], 1)
        for z in range(attention.num_heads):
            head = slice(z * size, (z + 1) * size)
            k = attention.k_proj(key_value_states[0])[:, head]
            v = attention.v_proj(key_value_states[0])[:, head]
            for j, q in enumerate(attention.q_proj(hidden_states[0])[:, head]):
                weights = (k @ q / size**0.5).softmax(0)
                for tau, projection in enumerate(self.projections):
                    shown = [VOTES[i] >= tau or i in (0, len(VOTES) - 1) for i in range(len(VOTES))]
                    output[j] += projection[:, head] @ sum(weights[i] * shown[i] * v[i] for i in range(len(VOTES)))
        return output[None], None


@pytest.fixture
def ours(tiny_bart):
    return load_bart(find_model(tiny_bart))


@pytest.fixture
def theirs(tiny_bart):
    return BartForConditionalGeneration.from_pretrained(tiny_bart)


@torch.no_grad()
def logits(model, lambdas=(1.0,), votes=VOTES):
    if isinstance(model, BartForConditionalGeneration):
        return model(torch.tensor([TOKENS]), decoder_input_ids=torch.tensor([TARGET]), use_cache=False).logits[0]
    return model.logits([Source(TOKENS, votes, lambdas)], [TARGET])


def same(left, right):
    return torch.allclose(left, right, atol=1e-3)


@pytest.mark.parametrize("lambdas", [(0.8, 0.1, 0.1), (0.2, 0.3, 0.5), (0.0, 1.0), (0.4, 0.3, 0.2, 0.1)])
def test_heads_equal_the_equations(ours, theirs, lambdas):
    for layer in theirs.model.decoder.layers:
        weight = layer.encoder_attn.out_proj.weight
        layer.encoder_attn = Transcription(layer.encoder_attn, [share * weight for share in lambdas])
    assert same(logits(ours, lambdas), logits(theirs))
    ours.separate_projections(lambdas)
    assert same(logits(ours), logits(theirs))


def test_trained_projections_load_and_equal_the_equations(theirs, tmp_path):
    torch.manual_seed(0)
    for layer in theirs.model.decoder.layers:
        layer.encoder_attn.out_proj.weight = torch.nn.Parameter(0.2 * torch.randn(32, 3 * 32))
    ours = load_bart(find_model(tiny.save(theirs, tmp_path)))
    for layer in theirs.model.decoder.layers:
        layer.encoder_attn = Transcription(layer.encoder_attn, layer.encoder_attn.out_proj.weight.split(32, dim=1))
    assert same(logits(ours), logits(theirs))


def test_level_one_differs_from_level_two(ours):
    assert not same(logits(ours, (0, 1, 0)), logits(ours, (0, 0, 1)))
    no_single_votes = [2 if count else 0 for count in VOTES]
    assert same(logits(ours, (0, 1, 0), no_single_votes), logits(ours, (0, 0, 1), no_single_votes))


def test_level_zero_alone_is_plain_bart(ours, theirs):
    assert same(logits(ours, (1, 0, 0)), logits(theirs))
    assert same(logits(ours, votes=None), logits(theirs))
    assert not same(logits(ours, (0.8, 0.1, 0.1)), logits(theirs))


def test_each_projection_gets_its_own_gradient(ours):
    ours.separate_projections((0.8, 0.1, 0.1))
    ours.logits([Source(TOKENS, VOTES)], [TARGET]).square().mean().backward()
    zero, one, two = ours.layers[0].cross_out.weight.grad.split(32, dim=1)
    assert two.abs().sum() > 0
    assert not same(zero, one)
    assert not same(one, two)


def test_levels_as_more_heads_equal_masks_after_the_softmax(monkeypatch):
    torch.manual_seed(0)
    targets, sources = (Packing([[0] * size for size in sizes], tiny.CPU) for sizes in ((3, 5), (9, 4)))
    arguments = torch.randn(8, 2, 16), *torch.randn(2, 13, 2, 16), targets, sources, torch.rand(3, 13) < 0.6
    expected, answers = attention.companion_attention(*arguments), iter([True, False])
    monkeypatch.setattr(attention, "has_flash_attention", lambda _: next(answers))  # a GPU's layout, a CPU's attention
    torch.testing.assert_close(attention.companion_attention(*arguments), expected)
