"""The settings that a trained model carries, and how they lie under the user's."""

import os
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from endorsum.bart.hub import CONFIG, PINNED, find_model
from endorsum.config import SHIPPED, Settings
from endorsum.configs import NAMED, load_settings

SECTIONS = ("synopsis", "alignment", "votes", "pseudo_document", "abstractor", "composition")
# These belong to a deployment, not to a model.
LEFT_OUT = ("votes.trust", "abstractor.model", "synopsis.precision", "alignment.precision", "abstractor.precision")
NO_TOKEN_LIMITS = dict.fromkeys(["abstractor.min_tokens", "abstractor.max_tokens"])


def settings_to_store(settings: Settings) -> dict[str, Any]:
    values = {f"{name}.{key}": value for name in SECTIONS for key, value in asdict(getattr(settings, name)).items()}
    kept = {key: value for key, value in values.items() if key not in LEFT_OUT}
    return {"words": settings.words} | kept


def settings_with_model(
    config: str | os.PathLike[str] | Settings,
    overrides: Mapping[str, Any] | None = None,
    *,
    words: int | None = None,
    model: str | os.PathLike[str] | None = None,
) -> Settings:
    """As `load_settings`, over what the abstractor was trained with. Other `words` end its limits on tokens."""
    plain = load_settings(config, overrides, words=words, model=model)
    name = plain.abstractor.model
    if name in (None, SHIPPED, *PINNED) or not (stored := find_model(str(name), (CONFIG,)).trained_with()):
        return plain
    # A named config's λ is where training starts, and must not rescale what was learnt.
    if isinstance(config, str) and config in NAMED:
        overrides = {"abstractor.lambdas": stored["abstractor.lambdas"], **(overrides or {})}

    def over(values: Mapping[str, Any]) -> Settings:
        return load_settings(config, overrides, words=words, model=model, under=load_settings(overrides=values))

    unlimited = over(stored | NO_TOKEN_LIMITS)
    return over(stored) if unlimited.words == stored["words"] else unlimited
