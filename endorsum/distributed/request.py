"""What a job was asked to do, checked before Ray starts."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from endorsum.bart.hub import BART_TYPES, BERT_TYPES, ModelFiles, find_model, verdict_labels
from endorsum.config import Settings
from endorsum.configs import load_settings
from endorsum.errors import InputError
from endorsum.output.store import FORMAT_VERSION, Store, is_output
from endorsum.records import Rejection
from endorsum.sources.files import InputFile, find_files
from endorsum.sources.rules import Rules
from endorsum.staging.previous import Previous, find_previous
from endorsum.storage import Location, check_writable, locate
from endorsum.text import digest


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


def find_models(settings: Settings) -> dict[str, ModelFiles]:
    found = {name: find_model(name) for name in set(settings.models().values())}
    models = {stage: found[name] for stage, name in settings.models().items()}
    for stage, files in models.items():
        if stage == "check":
            verdict_labels(files)
        else:
            files.config(BERT_TYPES if stage == "alignment" else BART_TYPES)
    return models


def nothing_readable(source: str, first: Rejection | None) -> InputError:
    return InputError(f"{source} holds no readable article" + (f". The first fault: {first}" if first else ""))
