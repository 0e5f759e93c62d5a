"""Checkpoints and the finished model, as safetensors. DeepSpeed's own are pickles, which run code when they load."""

import json
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from endorsum import storage
from endorsum.bart.adapter import adapter_tensors
from endorsum.bart.hub import BART_TYPES, CONFIG, MODEL_FORMAT, TOKENIZER, ModelFiles
from endorsum.bart.hub import WEIGHTS as MODEL_WEIGHTS
from endorsum.bart.model import Bart
from endorsum.bart.weights import bart_tensors
from endorsum.config import Settings
from endorsum.configs.trained import settings_to_store
from endorsum.errors import OutputError, StorageError
from endorsum.storage import Location
from endorsum.training.folder import KINDS, MOMENTS, ModelFolder, State
from endorsum.training.optimizers import Optimizer, trained_parameters


def write_tensors(path: Location, tensors: Mapping[str, Tensor]) -> None:
    try:
        with storage.draft_of(path) as draft:
            draft.touch()
            usual = draft.stat().st_mode
            save_file(dict(tensors), draft, {"format": "pt"})
            draft.chmod(usual)  # safetensors leaves a file that only its owner can read
    except SafetensorError as error:
        raise StorageError(f"cannot write to {path}: {error}") from None


@contextmanager
def read_tensors(path: Location) -> Iterator[dict[str, Tensor]]:
    with tempfile.TemporaryDirectory() as folder:
        local = path if isinstance(path, Path) else Path(folder, path.name)
        try:
            if local != path:
                storage.copy(path, local)
            tensors = load_file(local)
        except (FileNotFoundError, SafetensorError, StorageError) as error:
            raise OutputError(f"cannot resume from {path}: {error}. Delete state.json to start afresh") from None
        yield tensors


def load_weights(model: Bart, path: Location) -> None:
    with read_tensors(path) as tensors:
        for name, parameter in trained_parameters(model).items():
            parameter.data.copy_(tensors[name])


def save_checkpoint(optimizer: Optimizer, folder: ModelFolder, state: State, is_last: bool) -> None:
    """Every worker helps to gather each tensor, and the first one keeps it."""
    for kind in [each for each in KINDS if not (is_last and each in MOMENTS)]:
        gathered = ((name, optimizer.tensor(each, kind)) for name, each in trained_parameters(optimizer.model).items())
        tensors = {name: tensor.cpu() for name, tensor in gathered if optimizer.rank == 0}
        if optimizer.rank == 0:
            write_tensors(folder.checkpoint(state.fingerprint, state.step, kind), tensors)
    if optimizer.rank == 0:
        folder.commit(state)


def restore_checkpoint(optimizer: Optimizer, folder: ModelFolder, state: State) -> None:
    for kind in KINDS:
        with read_tensors(folder.checkpoint(state.fingerprint, state.step, kind)) as tensors:
            for name, parameter in trained_parameters(optimizer.model).items():
                optimizer.restore(parameter, kind, tensors[name], state.step)


def save_model(model: Bart, base: ModelFiles, settings: Settings, root: Location) -> None:
    """Without its config, a model that is half replaced does not load."""
    stored: dict[str, object] = {"format_version": MODEL_FORMAT, "settings": settings_to_store(settings)}
    if settings.training.parameters == "adapter":
        adapted = base.base or base
        stored |= {"base": adapted.exact_name, "base_revision": adapted.revision}
        config, tensors = {}, adapter_tensors(model)
    else:
        config, tensors = base.config(BART_TYPES), bart_tensors(model)
    (root / CONFIG).unlink(missing_ok=True)
    write_tensors(root / MODEL_WEIGHTS, tensors)
    storage.copy(base.path(TOKENIZER), root / TOKENIZER)
    storage.publish(root / CONFIG, json.dumps(config | {"endorsum": stored}, indent=2).encode() + b"\n")
