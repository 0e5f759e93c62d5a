"""What a job was asked to do, checked before Ray starts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from endorsum.bart.hub import BART_TYPES, BERT_TYPES, ModelFiles, find_model
from endorsum.config import AbstractorSettings, InputSettings, Settings
from endorsum.configs import load_settings
from endorsum.configs.trained import NO_TOKEN_LIMITS
from endorsum.errors import InputError, SettingError
from endorsum.output.store import FORMAT_VERSION, Store, is_output
from endorsum.records import Rejection
from endorsum.sources.files import InputFile, find_files
from endorsum.sources.rules import Rules
from endorsum.staging.previous import Previous, find_previous
from endorsum.storage import Location, check_writable, locate, stamp_of, uri_of
from endorsum.text import digest
from endorsum.training.folder import ModelFolder

TRAINING_DEFAULTS = Settings(input=InputSettings(max_articles=10))


@dataclass(frozen=True)
class JobRequest:
    """`command` is `summarize`; `events`, which has no models; or `train`, which needs no digest."""

    command: str
    source: str
    files: Sequence[InputFile]
    skipped: Sequence[Rejection]
    output: Location
    overwrite: bool
    settings: Settings
    rules: Rules
    models: Mapping[str, ModelFiles]
    previous: Previous | None

    @property
    def exact_settings(self) -> Settings:
        """The settings for workers, who must load the very files that the fingerprint stands for."""
        return load_settings(
            self.settings, {f"{stage}.model": files.exact_name for stage, files in self.models.items()}
        )

    @property
    def recipe(self) -> str | None:
        """Whatever decides the summary of a given event."""
        revisions = {f"{stage}.model": files.revision for stage, files in self.models.items()}
        others = dict.fromkeys(["input", "events", "digest", "training", "trainer", "runtime"])
        return digest(asdict(load_settings(self.settings, revisions)) | others) if self.models else None

    @property
    def night_before(self) -> str | None:
        return self.previous.store.fingerprint if self.previous else None

    def events_fingerprint(self, input_digest: str) -> str:
        return digest(FORMAT_VERSION, input_digest, self.night_before, asdict(self.rules), asdict(self.settings.events))

    def store(self, input_digest: str) -> Store:
        events = self.events_fingerprint(input_digest)
        return Store(self.output, digest(events, self.recipe, asdict(self.settings.digest)) if self.models else events)


def prepare_request(
    command: str, source: str, output: str, settings: Settings, overwrite: bool = False, previous: str | None = None
) -> JobRequest:
    rules, root = Rules.of(settings), locate(output)
    check_writable(root)
    files, skipped = find_files(source, is_output)
    if not files:
        raise nothing_readable(source, next(iter(skipped), None))
    night_before = find_previous(previous, root, command, overwrite) if previous else None
    models = find_models(settings) if command != "events" else {}
    return JobRequest(command, source, files, skipped, root, overwrite, settings, rules, models, night_before)


@dataclass(frozen=True)
class TrainingRequest:
    """`layered` lays the user's settings over those given as `under`. `jobs` endorse the events of each file."""

    jobs: Sequence[JobRequest]
    folder: ModelFolder
    base: ModelFiles
    defaults: Settings
    layered: Callable[..., Settings]
    overwrite: bool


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
    endorsing = Settings(abstractor=AbstractorSettings(None), runtime=settings.runtime, **shared)
    kept = locate(examples) if examples else folder.work / "examples"
    jobs = []
    for source in filter(None, (events, validation)):
        job = prepare_request("train", source, uri_of(kept), endorsing, overwrite=False)
        name = digest([(str(file.path), stamp_of(file.path)) for file in job.files], asdict(job.rules), job.recipe)
        jobs.append(replace(job, output=kept / name))
    return TrainingRequest(jobs, folder, base, defaults, layered, overwrite)


def find_models(settings: Settings) -> dict[str, ModelFiles]:
    found = {name: find_model(name) for name in set(settings.models().values())}
    models = {stage: found[name] for stage, name in settings.models().items()}
    for stage, files in models.items():
        files.config(BERT_TYPES if stage == "alignment" else BART_TYPES)
    return models


def nothing_readable(source: str, first: Rejection | None) -> InputError:
    return InputError(f"{source} holds no readable article" + (f". The first fault: {first}" if first else ""))
