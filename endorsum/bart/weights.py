"""The mapping between Hub checkpoints and our modules."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor
from torch.nn.functional import pad

from endorsum.bart.adapter import merge_adapter
from endorsum.bart.classifier import Classifier
from endorsum.bart.hub import BART_TYPES, BERT_TYPES, WEIGHTS, ModelFiles
from endorsum.bart.layers import Encoder, Shape
from endorsum.bart.model import Bart, ControlTokens
from endorsum.errors import ModelError

# Ours: theirs. Several of theirs are stacked into one product.
BART_ENCODER_LAYER = {
    "qkv": ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    "self_out": ("self_attn.out_proj",),
    "self_norm": ("self_attn_layer_norm",),
    "up": ("fc1",),
    "down": ("fc2",),
    "final_norm": ("final_layer_norm",),
}
BART_DECODER_LAYER = BART_ENCODER_LAYER | {
    "cross_q": ("encoder_attn.q_proj",),
    "cross_kv": ("encoder_attn.k_proj", "encoder_attn.v_proj"),
    "cross_out": ("encoder_attn.out_proj",),
    "cross_norm": ("encoder_attn_layer_norm",),
}
BERT_LAYER = {
    "qkv": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "self_out": ("attention.output.dense",),
    "self_norm": ("attention.output.LayerNorm",),
    "up": ("intermediate.dense",),
    "down": ("output.dense",),
    "final_norm": ("output.LayerNorm",),
}
BART_SIDES = (("encoder", "encoder.", BART_ENCODER_LAYER), ("decoder", "", BART_DECODER_LAYER))
BART_POSITION_OFFSET = 2


class Checkpoint:
    """A safetensors file, and the state dict being built from it."""

    def __init__(self, files: ModelFiles) -> None:
        self.theirs = {plain_name(key): value for key, value in load_file(files.folder / WEIGHTS).items()}
        self.ours: dict[str, Tensor] = {}

    def module(self, ours: str, *theirs: str) -> None:
        for kind in ("weight", "bias"):
            parts = [self.theirs[f"{name}.{kind}"] for name in theirs]
            self.ours[f"{ours}.{kind}"] = torch.cat(parts) if len(parts) > 1 else parts[0]

    def layers(self, ours: str, theirs: str, count: int, names: dict[str, tuple[str, ...]]) -> None:
        for index in range(count):
            for module, parts in names.items():
                self.module(f"{ours}.{index}.{module}", *(f"{theirs}.{index}.{part}" for part in parts))


def plain_name(key: str) -> str:
    for wrapper in ("model.", "bert.", "roberta."):
        key = key.removeprefix(wrapper)
    return key.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")


@contextmanager
def reading(files: ModelFiles) -> Iterator[Checkpoint]:
    try:
        yield Checkpoint(files)
    except KeyError as error:
        raise ModelError(f"model {files.name} lacks {error}") from None
    except (SafetensorError, RuntimeError) as error:
        raise ModelError(f"model {files.name}: cannot load {WEIGHTS}: {error}") from None


def load_bart(files: ModelFiles) -> Bart:
    """An output projection several times as wide as the model holds one projection per level."""
    if files.base:
        return load_adapted(files, files.base)
    config = files.config(BART_TYPES)
    with reading(files) as checkpoint:
        theirs, ours, shapes = checkpoint.theirs, checkpoint.ours, []
        tokens = theirs["shared.weight" if "shared.weight" in theirs else "decoder.embed_tokens.weight"]
        for side, prefix, names in BART_SIDES:
            positions = theirs[f"{side}.embed_positions.weight"][BART_POSITION_OFFSET:]
            layers, heads, hidden = (config[f"{side}_{key}"] for key in ("layers", "attention_heads", "ffn_dim"))
            shapes.append(Shape(len(tokens), len(positions), layers, config["d_model"], heads, hidden))
            ours |= {f"{prefix}embedding.tokens": tokens, f"{prefix}embedding.positions": positions}
            checkpoint.module(f"{prefix}embedding.norm", f"{side}.layernorm_embedding")
            checkpoint.layers(f"{prefix}layers", f"{side}.layers", layers, names)
        ours |= {"head.weight": tokens, "head.bias": theirs.get("final_logits_bias", torch.zeros(1, len(tokens)))[0]}
        control = ControlTokens(config["decoder_start_token_id"], config["bos_token_id"], config["eos_token_id"])
        projections = ours["layers.0.cross_out.weight"].shape[1] // config["d_model"]
        with torch.device("meta"):
            model = Bart(shapes[0], shapes[1], control, projections)
        model.load_state_dict(ours, assign=True)
    model.tie_embeddings()
    return model.float()


def load_adapted(adapter: ModelFiles, base: ModelFiles) -> Bart:
    lambdas = adapter.trained_with()["abstractor.lambdas"]
    model = load_bart(base)
    if model.projections == 1:
        model.separate_projections(lambdas)
    with reading(adapter) as checkpoint:
        merge_adapter(model, checkpoint.theirs)
    return model


def bart_tensors(model: Bart) -> dict[str, Tensor]:
    """The inverse of `load_bart`."""
    ours = model.state_dict()
    theirs = {"model.shared.weight": ours["head.weight"], "final_logits_bias": ours["head.bias"][None]}
    for side, prefix, names in BART_SIDES:
        positions = ours[f"{prefix}embedding.positions"]
        theirs[f"model.{side}.embed_positions.weight"] = pad(positions, (0, 0, BART_POSITION_OFFSET, 0))
        modules: dict[str, list[str]] = {"embedding.norm": ["layernorm_embedding"]}
        for index in range((model.encoder if prefix else model).shape.layers):
            modules |= {f"layers.{index}.{name}": [f"layers.{index}.{part}" for part in names[name]] for name in names}
        for (module, parts), kind in product(modules.items(), ("weight", "bias")):
            for part, tensor in zip(parts, ours[f"{prefix}{module}.{kind}"].chunk(len(parts)), strict=True):
                theirs[f"model.{side}.{part}.{kind}"] = tensor.clone() if len(parts) > 1 else tensor
    return theirs


def load_bert(files: ModelFiles, layers: int | None = None) -> Encoder:
    """The first `layers` layers of a BERT or RoBERTa; all of them by default."""
    config = files.config(BERT_TYPES)
    with reading(files) as checkpoint:
        theirs, depth = checkpoint.theirs, config["num_hidden_layers"]
        if (layers := layers or depth) > depth:
            raise ModelError(f"model {files.name} has {depth} layers, so it has no layer {layers}")
        offset = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        tokens = theirs["embeddings.word_embeddings.weight"]
        # Every token is of type 0, so that embedding is a constant to add to the positions.
        positions = theirs["embeddings.position_embeddings.weight"][offset:]
        positions = positions + theirs["embeddings.token_type_embeddings.weight"][0]
        checkpoint.ours |= {"embedding.tokens": tokens, "embedding.positions": positions}
        checkpoint.module("embedding.norm", "embeddings.LayerNorm")
        checkpoint.layers("layers", "encoder.layer", layers, BERT_LAYER)
        sizes = (config[key] for key in ("hidden_size", "num_attention_heads", "intermediate_size", "layer_norm_eps"))
        with torch.device("meta"):
            encoder = Encoder(Shape(len(tokens), len(positions), layers, *sizes))
        encoder.load_state_dict(checkpoint.ours, assign=True)
    return encoder.float()


def load_classifier(files: ModelFiles) -> Classifier:
    encoder = load_bert(files)
    with reading(files) as checkpoint:
        checkpoint.module("dense", "classifier.dense")
        checkpoint.module("out", "classifier.out_proj")
        classifier = Classifier(encoder, len(checkpoint.ours["out.bias"]))
        classifier.load_state_dict(checkpoint.ours, strict=False)
    return classifier
