"""Finding a model's files, in a folder, in a bucket or on the Hugging Face Hub. It does not import torch."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

from endorsum.config import SHIPPED
from endorsum.errors import ModelError
from endorsum.storage import is_uri
from endorsum.storage.mirror import mirror

CONFIG, TOKENIZER, WEIGHTS = FILES = ("config.json", "tokenizer.json", "model.safetensors")
BART_TYPES, BERT_TYPES = ("bart",), ("bert", "roberta", "xlm-roberta")
CHECK_TYPES = ("roberta", "xlm-roberta")
MODEL_FORMAT = 2
# What a model of format 1 was trained with, and had no setting for.
FORMAT_1_SETTINGS = {"pseudo_document.openings": 0}
SHIPPED_FOLDER = Path(__file__).parent / "shipped"

COMMIT = re.compile(r"[0-9a-f]{40}")
PINNED = {
    "facebook/bart-large-cnn": "37f520fa929c961707657b28798b30c003dd100b",
    "FacebookAI/roberta-large": "722cf37b1afa9454edce342e7895e588b6ff1d59",
    "FacebookAI/roberta-large-mnli": "2a8f12d27941090092df78e4ba6f0928eb5eac98",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}


@dataclass(frozen=True)
class ModelFiles:
    name: str
    folder: Path
    commit: str | None = None
    version: str | None = None  # of the objects in a bucket

    @cached_property
    def revision(self) -> str:
        """The Hub's commit or, for a folder, a digest of its files."""
        if self.commit:
            return self.commit
        digest = hashlib.sha256()
        for name in FILES:
            with self.path(name).open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:40]

    @property
    def exact_name(self) -> str:
        """A name for these very files, whatever the working folder and however the Hub moves on."""
        if self.name == SHIPPED:
            return SHIPPED
        if self.version:
            return f"{self.name}@{self.version}"
        return f"{self.name.partition('@')[0]}@{self.commit}" if self.commit else str(self.folder)

    @cached_property
    def own_config(self) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / CONFIG).read_bytes()))
        except (ValueError, TypeError) as error:
            raise ModelError(f"model {self.name}: {CONFIG} is not a JSON object: {error}") from None

    @cached_property
    def base(self) -> "ModelFiles | None":
        """The model that an adapter changes. Any other model has none."""
        stored = self.own_config.get("endorsum", {})
        if "base" not in stored:
            return None
        base = find_model(stored["base"])
        if base.revision != stored["base_revision"]:
            raise ModelError(f"model {self.name} is an adapter to {base.name}, which has changed since it was trained")
        return base

    def path(self, name: str) -> Path:
        """The shipped adapter has no tokenizer of its own."""
        own = self.folder / name
        return self.base.path(name) if not own.exists() and self.base else own

    def config(self, model_types: tuple[str, ...]) -> dict[str, Any]:
        """The model's config.json, if the engine can run it as one of `model_types`."""
        config = self.base.own_config | self.own_config if self.base else self.own_config
        if config.get("model_type") not in model_types:
            raise ModelError(
                f"model {self.name} is of type {config.get('model_type')}; need {' or '.join(model_types)}"
            )
        for key, supported in (
            ("activation_function", "gelu"),
            ("hidden_act", "gelu"),
            ("position_embedding_type", "absolute"),
            ("scale_embedding", False),
        ):
            if config.get(key, supported) != supported:
                raise ModelError(f"model {self.name} has {key}={config[key]}; only {supported} is supported")
        return config

    def trained_with(self) -> dict[str, Any]:
        """The settings that `endorsum train` stored in a BART. Any other has none."""
        stored = self.own_config.get("endorsum", {})
        if stored.get("format_version", 0) > MODEL_FORMAT:
            raise ModelError(f"model {self.name} was written by a later Endorsum, in format {stored['format_version']}")
        return (FORMAT_1_SETTINGS if stored.get("format_version") == 1 else {}) | stored.get("settings", {})


def verdict_labels(files: ModelFiles) -> list[int]:
    """The places of entailment and contradiction among a classifier's outputs. Models order them differently."""
    places = {str(name).lower(): int(place) for place, name in files.config(CHECK_TYPES).get("id2label", {}).items()}
    if not {"entailment", "contradiction"} <= places.keys():
        raise ModelError(f"model {files.name} has no labels for entailment and contradiction, which check.model needs")
    return [places["entailment"], places["contradiction"]]


def find_model(name: str, needed: tuple[str, ...] = FILES) -> ModelFiles:
    """`name` is `shipped`, a folder, a URI, or a Hub model with an optional `@revision`. Each downloads once."""
    if name == SHIPPED:
        return ModelFiles(name, SHIPPED_FOLDER)
    if is_uri(name):
        name, folder = mirror(name, needed, Path(constants.HF_HOME, "endorsum"))
        return ModelFiles(name, folder, version=folder.name)
    folder = Path(name).expanduser()
    if folder.is_dir():
        if missing := [file for file in FILES if not (folder / file).is_file()]:
            raise ModelError(f"model folder {name} lacks {' and '.join(missing)}; weights load from safetensors only")
        return ModelFiles(name, folder.resolve())
    repository, _, asked = name.partition("@")
    revision = asked or PINNED.get(repository)
    try:
        for file in needed:
            # A commit never changes, and the Hub's client would make a request even for a cached one.
            cached = COMMIT.fullmatch(revision or "") and try_to_load_from_cache(repository, file, revision=revision)
            path = cached if isinstance(cached, str) else hf_hub_download(repository, file, revision=revision)
            folder = Path(path).parent
            revision = folder.name
    except Exception as error:  # the Hub client raises its own errors, its HTTP library's and OSError
        reason = str(error).strip().partition("\n")[0]
        raise ModelError(f"model {name} is not a folder, and the Hub did not supply its {file}: {reason}") from error
    return ModelFiles(name, folder, revision)
