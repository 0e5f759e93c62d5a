"""The training job: read the references, endorse the events as `summarize` does, make examples, and fit."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from hashlib import sha256
from statistics import median

from endorsum import storage
from endorsum.config import FEWEST_WORDS, MOST_WORDS, Settings
from endorsum.configs import load_settings
from endorsum.configs.trained import settings_to_store
from endorsum.distributed.adapter import run_tasks
from endorsum.distributed.job import run_job
from endorsum.distributed.metrics import Metered
from endorsum.distributed.progress import Progress
from endorsum.distributed.request import JobRequest
from endorsum.distributed.trainer import fit
from endorsum.distributed.training_request import TrainingRequest
from endorsum.errors import InputError
from endorsum.output.store import Store
from endorsum.output.tables import Row
from endorsum.records import Rejection
from endorsum.sources.files import InputFile
from endorsum.sources.pieces import Piece
from endorsum.sources.references import read_piece_references
from endorsum.sources.rules import Rules
from endorsum.text import digest, word_count
from endorsum.training.examples import ExampleMaker, as_parquet, hold_out, token_limits
from endorsum.training.folder import ModelFolder, State
from endorsum.training.loop import Run
from endorsum.training.schedule import count_steps

References = dict[str, list[str]]


@dataclass(frozen=True)
class TrainingOutcome:
    """`examples` counts those for training and those for validation."""

    folder: ModelFolder
    state: State
    examples: tuple[int, int]
    rejections: Sequence[Rejection]


def run_training(request: TrainingRequest, progress: Metered) -> TrainingOutcome:
    """Ray must be running."""
    try:
        outcome = train(request, progress)
    except BaseException:
        if not request.overwrite:  # otherwise the same command resumes, and needs them
            request.folder.remove_articles(request.keeps_examples)
        raise
    request.folder.remove_articles(request.keeps_examples)
    return outcome


def train(request: TrainingRequest, progress: Metered) -> TrainingOutcome:
    folder, rejections = request.folder, list[Rejection]()
    progress.begin("Reading references")
    references = [{} if isinstance(job, Store) else gather_references(job, rejections) for job in request.jobs]
    lengths = [word_count(text) for own in references[0].values() for text in own]
    words = round(median(lengths or [request.defaults.words]))
    settings = request.layered(under=replace(request.defaults, words=min(max(words, FEWEST_WORDS), MOST_WORDS)))
    settings = load_settings(settings, model=request.base.exact_name)
    sets = []
    for job, own in zip(request.jobs, references, strict=True):
        store = job if isinstance(job, Store) else run_job(job, progress).store
        rejections += store.rejections() if store is not job else []
        sets.append(make_examples(store, settings, own))
    training, validation = sets if len(sets) == 2 else hold_out(sets[0], settings.training.held_out_share)
    if not training or not validation:
        raise InputError(
            "training needs two events that give an example, or one and --validation. An event gives one if its "
            "articles support the first sentence of a reference or, with no reference, the lede of another source"
        )
    settings = load_settings(settings, token_limits(training, settings))

    examples = as_parquet(training, validation)
    recipe = request.base.revision, asdict(settings.training), settings_to_store(settings)
    fresh = State(digest(sha256(examples).hexdigest(), *recipe), count_steps(len(training), settings.training))
    state = folder.claim(fresh, request.overwrite)
    rejections = list(dict.fromkeys(replace(each, event_id=None) for each in rejections))
    storage.publish(folder.rejected, "".join(json.dumps(asdict(each)) + "\n" for each in rejections).encode())
    if not state.finished:
        storage.publish(folder.examples, examples)
        progress.begin("Training", state.steps, state.step)
        fit(Run(folder, state.owner, folder.examples, request.base.exact_name, settings), Display(progress, state.step))
    return TrainingOutcome(folder, folder.state() or state, (len(training), len(validation)), rejections)


def gather_references(job: JobRequest, rejections: list[Rejection]) -> References:
    """Of events that share an id, the first counts, as it does for their articles."""
    references = References()
    for _, found in sorted(run_tasks(partial(references_in_file, job.rules), list(enumerate(job.files)))):
        for each in found:
            if isinstance(each, Rejection):
                rejections.append(each)
            else:
                references.setdefault(*each)
    return references


def references_in_file(
    rules: Rules, numbered: tuple[int, InputFile]
) -> Iterator[tuple[int, list[tuple[str, list[str]] | Rejection]]]:
    yield numbered[0], list(read_piece_references(Piece(numbered[1]), rules, optional=True))


def make_examples(store: Store, settings: Settings, references: References) -> list[Row]:
    parts = run_tasks(ExampleMaker(store, settings, references), range(len(store.parts("events"))))
    return [row for _, rows in sorted(parts, key=lambda part: part[0]) for row in rows]


class Display:
    """A restarted worker reports some steps again."""

    def __init__(self, progress: Progress, step: int) -> None:
        self.progress, self.step, self.values = progress, step, dict[str, float]()

    def __call__(self, step: int, values: dict[str, float]) -> None:
        self.values |= values
        formats = {
            "loss": "loss {:.3f}",
            "tokens_per_second": "{:,.0f} tokens/s",
            "validation_loss": "validation {:.3f}",
        }
        note = ", ".join(form.format(self.values[name]) for name, form in formats.items() if name in self.values)
        self.progress.advance(step - self.step, note)
        self.step = step
