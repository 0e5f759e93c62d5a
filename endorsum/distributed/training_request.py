"""What a training job was asked to do, checked before Ray starts."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from endorsum.bart.hub import ModelFiles, find_model
from endorsum.config import BART, AbstractorSettings, CheckSettings, InputSettings, Settings
from endorsum.configs import load_settings
from endorsum.configs.trained import NO_TOKEN_LIMITS
from endorsum.distributed.request import JobRequest, prepare_request
from endorsum.errors import SettingError
from endorsum.output.claims import claim_on
from endorsum.output.store import Store
from endorsum.staging.previous import open_night
from endorsum.storage import check_writable, locate, stamp_of, uri_of
from endorsum.text import digest
from endorsum.training.folder import ModelFolder

TRAINING_DEFAULTS = Settings(input=InputSettings(max_articles=10), abstractor=AbstractorSettings(BART))


@dataclass(frozen=True)
class TrainingRequest:
    """`layered` lays the user's settings over those given as `under`. `jobs` endorse the events of each file.

    A night that has endorsed its events under these settings stands for its job.
    """

    jobs: Sequence[JobRequest | Store]
    folder: ModelFolder
    base: ModelFiles
    defaults: Settings
    layered: Callable[..., Settings]
    overwrite: bool
    keeps_examples: bool


def prepare_training(
    events: str,
    validation: str | None,
    output: str,
    examples: str | None,
    layered: Callable[..., Settings],
    overwrite: bool,
) -> TrainingRequest:
    settings, folder = layered(under=TRAINING_DEFAULTS), ModelFolder(locate(output))
    if settings.abstractor.model is None:
        raise SettingError("abstractor.model is null, so there is nothing to train; name a BART with --model")
    check_writable(folder.root)
    folder.check_ours()
    if settings.abstractor.model == output or Path(settings.abstractor.model).resolve() == folder.root.resolve():
        raise SettingError(f"--model {output} is MODEL_DIR itself; choose another folder")
    # A model that is trained further keeps its settings, but takes its lengths from the new references.
    stored = (base := find_model(settings.abstractor.model)).trained_with()
    defaults = load_settings(TRAINING_DEFAULTS, stored | NO_TOKEN_LIMITS)
    settings = layered(under=defaults)
    lambdas = settings.abstractor.lambdas
    if lambdas != tuple(stored.get("abstractor.lambdas", lambdas if len(lambdas) > 1 else [1])):
        raise SettingError("abstractor.lambdas must be [1] for a single level, and cannot change for a trained model")
    # With only what decides synopses and votes, so that runs which differ in anything else share them.
    shared = {name: getattr(settings, name) for name in ("gpu_precision", "input", "synopsis", "alignment", "votes")}
    endorsing = Settings(
        abstractor=AbstractorSettings(None), check=CheckSettings(None), runtime=settings.runtime, **shared
    )
    kept = locate(examples) if examples else folder.endorsed
    jobs: list[JobRequest | Store] = []
    for source in filter(None, (events, validation)):
        night = finished_night(source)
        if night and has_same_votes(night, settings):
            jobs.append(night)
            continue
        if night:
            source = uri_of(night.root / "events")
        job = prepare_request("train", source, uri_of(kept), endorsing, overwrite=False)
        name = digest([(str(file.path), stamp_of(file.path)) for file in job.files], asdict(job.rules), job.recipe)
        jobs.append(replace(job, output=kept / name))
    return TrainingRequest(jobs, folder, base, defaults, layered, overwrite, keeps_examples=bool(examples))


def finished_night(source: str) -> Store | None:
    root = locate(source)
    claim = None if root.is_file() else claim_on(root)
    return open_night(root, claim, source).store if claim else None


def has_same_votes(night: Store, settings: Settings) -> bool:
    run = night.run()
    sections = ("synopsis", "alignment", "votes")
    return bool(run["recipe"]) and all(run["settings"][name] == asdict(getattr(settings, name)) for name in sections)
