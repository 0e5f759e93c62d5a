"""What a job was asked to do, checked before Ray starts."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from endorsum.bart.hub import BART_TYPES, BERT_TYPES, ModelFiles, find_model
from endorsum.config import Settings
from endorsum.configs import load_settings
from endorsum.errors import InputError
from endorsum.output.store import FORMAT_VERSION, is_output
from endorsum.records import Rejection
from endorsum.sources.files import find_files
from endorsum.text import digest


@dataclass(frozen=True)
class JobRequest:
    source: str
    paths: Sequence[Path]
    skipped: Sequence[Rejection]
    output: Path
    overwrite: bool
    settings: Settings
    models: Mapping[str, ModelFiles]

    @property
    def exact_settings(self) -> Settings:
        """The settings for workers, who must load the very files that the fingerprint stands for."""
        return load_settings(
            self.settings, {f"{stage}.model": files.exact_name for stage, files in self.models.items()}
        )

    def fingerprint(self, input_digest: str) -> str:
        revisions = {f"{stage}.model": files.revision for stage, files in self.models.items()}
        return digest(FORMAT_VERSION, input_digest, asdict(load_settings(self.settings, revisions)) | {"runtime": None})


def prepare_request(source: str, output: str, settings: Settings, overwrite: bool) -> JobRequest:
    for path in (source, output):
        if "://" in path:
            raise InputError(f"{path.partition('://')[0]}:// paths are not supported; give a local path")
    paths, skipped = find_files(source, is_output)
    if not paths:
        raise nothing_readable(source, next(iter(skipped), None))
    found = {name: find_model(name) for name in set(settings.models().values())}
    models = {stage: found[name] for stage, name in settings.models().items()}
    for stage, files in models.items():
        files.config(BERT_TYPES if stage == "alignment" else BART_TYPES)
    return JobRequest(source, paths, skipped, Path(output).expanduser().absolute(), overwrite, settings, models)


def nothing_readable(source: str, first: Rejection | None) -> InputError:
    return InputError(f"{source} holds no readable event" + (f". The first fault: {first}" if first else ""))
