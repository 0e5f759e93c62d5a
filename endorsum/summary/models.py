"""Loading the models that the settings name onto one device."""

from dataclasses import dataclass
from typing import Literal

import torch

from endorsum.bart.hub import find_model
from endorsum.bart.model import Bart
from endorsum.bart.precision import prepare
from endorsum.bart.tokenizer import Tokenizer
from endorsum.bart.weights import load_bart, load_bert
from endorsum.config import CpuPrecision, Settings
from endorsum.endorsement.align import Aligner, HardAligner, SoftAligner
from endorsum.errors import SettingError


@dataclass(frozen=True)
class Writer:
    """A BART ready to generate. `identity` changes whenever its output could."""

    model: Bart
    tokenizer: Tokenizer
    identity: str


class Models:
    """Stages that name the same BART at the same precision share one copy."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.device = choose_device(settings.runtime.device)
        self.writers: dict[str, Writer] = {}
        self.synopsis = self.load_writer(settings.synopsis.model, settings.synopsis.precision)
        self.abstractor = self.load_writer(settings.abstractor.model, settings.abstractor.precision)
        self.aligner = self.load_aligner()

    def precision(self, on_cpu: CpuPrecision) -> Literal["fp32", "bf16", "int8"]:
        return on_cpu if self.device.type == "cpu" else self.settings.gpu_precision

    def load_writer(self, name: str, on_cpu: CpuPrecision) -> Writer:
        files, precision = find_model(name), self.precision(on_cpu)
        identity = f"{files.revision} {precision}"
        if identity not in self.writers:
            self.writers[identity] = Writer(
                prepare(load_bart(files), self.device, precision), Tokenizer(files), identity
            )
        return self.writers[identity]

    def load_aligner(self) -> Aligner:
        settings = self.settings.alignment
        if settings.method == "hard":
            return HardAligner(self.synopsis.tokenizer, settings)
        files = find_model(settings.model)
        encoder = prepare(load_bert(files, settings.layer), self.device, self.precision(settings.precision))
        return SoftAligner(encoder, Tokenizer(files), settings)


def choose_device(asked: str) -> torch.device:
    if asked == "cpu":
        return torch.device("cpu")
    if asked == "cuda" and not torch.cuda.is_available():
        raise SettingError("runtime.device is cuda, but PyTorch finds no GPU")
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
