import pytest
import torch

from endorsum.bart.hub import find_model
from endorsum.bart.weights import load_bart
from tests import tiny


@pytest.fixture(params=["shared projection", "a projection per level"])
def model(request, tiny_bart):
    model = load_bart(find_model(tiny_bart))
    if request.param == "a projection per level":
        model.separate_projections(tiny.LAMBDAS)
        torch.manual_seed(0)
        for layer in model.layers:
            layer.cross_out.weight.data += 0.1 * torch.randn_like(layer.cross_out.weight)
    return model.double()  # so that no rounding tie decides a comparison
