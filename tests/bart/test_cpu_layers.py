"""The CPU's products and its encoder's attention, against plain PyTorch."""

import os
import random
import subprocess
import sys

import pytest
import torch
from torch.nn.functional import gelu

from endorsum.bart.attention import attend_within
from endorsum.bart.cpu import attention, tiles
from endorsum.bart.cpu.linear import float_linear, int8_linear
from endorsum.bart.packing import Packing
from tests import tiny

pytestmark = pytest.mark.skipif(not tiles.AVAILABLE, reason="needs an x86 CPU")


def random_linear(inputs=256, outputs=64):
    torch.manual_seed(0)
    return torch.nn.Linear(inputs, outputs).requires_grad_(False)


@pytest.mark.parametrize("seed", range(20))
def test_products_of_any_shape(seed):
    rng = random.Random(seed)
    linear = random_linear(rng.randint(2, 300), rng.randint(1, 200))
    if seed % 2:
        linear.half().float()
    inputs = torch.randn(rng.choice([seed + 1, rng.randint(90, 400)]), linear.in_features)
    for layer, tolerance in ((float_linear(linear), 1e-5), (int8_linear(linear, inputs.abs().amax(0)), 0.05)):
        torch.testing.assert_close(layer(inputs), linear(inputs), atol=tolerance, rtol=0)
        layer.activates = True
        torch.testing.assert_close(layer(inputs), gelu(linear(inputs)), atol=tolerance, rtol=0)


def test_gelu_is_as_exact_as_fp32():
    linear, inputs = random_linear(1, 1), torch.cat([torch.linspace(-12, 12, 5000), torch.tensor([-1e20, 1e20])])
    linear.weight[:], linear.bias[:] = 1, 0
    (layer := float_linear(linear)).activates = True
    torch.testing.assert_close(layer(inputs[:, None])[:, 0].double(), gelu(inputs.double()), atol=5e-7, rtol=1e-7)


def test_int8_survives_outlier_channels_and_rows():
    linear, inputs = random_linear(), torch.randn(20, 256)
    inputs[:, [3, 99]] *= 500
    inputs[0] *= 1000
    inputs[1] = 0
    error = int8_linear(linear, inputs.abs().amax(0))(inputs) - linear(inputs)
    assert error[1:].abs().max() < 0.05


def test_int8_does_not_overflow_at_its_extremes():
    linear, inputs = random_linear(4096), torch.ones(2, 4096) * torch.tensor([[1], [-1]])
    linear.weight[:] = 1
    torch.testing.assert_close(int8_linear(linear, inputs[0])(inputs), linear(inputs), atol=0, rtol=1e-3)


def test_an_int8_row_does_not_depend_on_its_batch():
    linear, inputs = random_linear(), torch.randn(20, 256) * torch.logspace(-2, 2, 20)[:, None]
    layer = int8_linear(linear, inputs.abs().amax(0))
    assert torch.equal(layer(inputs), torch.cat([layer(row[None]) for row in inputs]))


@pytest.mark.parametrize("dim", [8, 32, 64, 80])
def test_each_sequence_attends_to_itself(dim):
    torch.manual_seed(0)
    packing = Packing([[0] * length for length in (1, 64, 7, 131, 65)], tiny.CPU)
    qkv = 2 * torch.randn(len(packing.tokens), 3, 3, dim)
    torch.testing.assert_close(attention.attend_within(qkv, packing), attend_within(qkv, packing), atol=5e-5, rtol=0)


@pytest.mark.skipif(not tiles.HAS_VNNI, reason="this CPU has only the one instruction set")
def test_the_same_holds_with_avx2_alone():
    older = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma,+f16c"}
    subprocess.run([sys.executable, "-m", "pytest", "-q", __file__], env=os.environ | older, check=True)
