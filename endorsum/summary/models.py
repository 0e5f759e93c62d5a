"""Loading the models that the settings name onto one device."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal

import torch

from endorsum.bart.hub import ModelFiles, find_model, verdict_labels
from endorsum.bart.model import Bart
from endorsum.bart.precision import prepare
from endorsum.bart.tokenizer import Tokenizer
from endorsum.bart.weights import load_bart, load_bert, load_classifier
from endorsum.config import CpuPrecision, Settings
from endorsum.endorsement.align import Aligner, HardAligner, SoftAligner
from endorsum.errors import SettingError
from endorsum.summary.check import Check, ModelCheck, word_check


@dataclass(frozen=True)
class Writer:
    """A BART ready to generate. `identity` changes whenever its output could."""

    model: Bart
    tokenizer: Tokenizer
    identity: str


class Models:
    """Stages that name the same BART at the same precision share one copy. A stage may name none."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.device = choose_device(settings.runtime.device)
        self.writers: dict[str, Writer] = {}
        self.synopsis = self.load_writer(settings.synopsis.model, settings.synopsis.precision)
        self.abstractor = self.load_writer(
            settings.abstractor.model, settings.abstractor.precision, settings.abstractor.lambdas
        )
        self.aligner = load_aligner(settings)
        self.check = load_check(settings)

    def load_writer(self, name: str | None, on_cpu: CpuPrecision, lambdas: Sequence[float] = ()) -> Writer | None:
        if name is None:
            return None
        files, precision = find_model(name), choose_precision(self.device, on_cpu, self.settings)
        factors = projection_factors(files, lambdas)
        identity = " ".join(map(str, (files.revision, precision, *factors)))
        if identity not in self.writers:
            model = load_bart(files)
            if factors:
                model.scale_projections(factors)
            self.writers[identity] = Writer(prepare(model, self.device, precision), Tokenizer(files), identity)
        return self.writers[identity]


def projection_factors(files: ModelFiles, lambdas: Sequence[float]) -> list[float]:
    """A trained model has λ in its projections, so other values rescale them. Nothing, if there is no change."""
    trained = files.trained_with().get("abstractor.lambdas")
    if not lambdas or not trained or list(lambdas) == trained:
        return []
    if len(lambdas) > len(trained):
        raise SettingError(f"abstractor.lambdas has {len(lambdas)} levels, and model {files.name} {len(trained)}")
    return [new / old if old else float(new > 0) for new, old in zip_longest(lambdas, trained, fillvalue=0)]


def load_aligner(settings: Settings) -> Aligner:
    alignment, device = settings.alignment, choose_device(settings.runtime.device)
    if alignment.method == "hard":
        return HardAligner(Tokenizer(find_model(settings.synopsis.model or alignment.model)), alignment)
    files, precision = find_model(alignment.model), choose_precision(device, alignment.precision, settings)
    return SoftAligner(prepare(load_bert(files, alignment.layer), device, precision), Tokenizer(files), alignment)


def load_check(settings: Settings) -> Check:
    if settings.check.model is None:
        return word_check
    files = find_model(settings.check.model)
    labels = verdict_labels(files)
    device = choose_device(settings.runtime.device)
    classifier = load_classifier(files).requires_grad_(False).to(device)
    prepare(classifier.encoder, device, choose_precision(device, settings.check.precision, settings))
    return ModelCheck(classifier, Tokenizer(files), labels)


def choose_precision(device: torch.device, on_cpu: CpuPrecision, settings: Settings) -> Literal["fp32", "bf16", "int8"]:
    return on_cpu if device.type == "cpu" else settings.gpu_precision


def choose_device(asked: str) -> torch.device:
    if asked == "cpu":
        return torch.device("cpu")
    if asked == "cuda" and not torch.cuda.is_available():
        raise SettingError("runtime.device is cuda, but PyTorch finds no GPU")
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
