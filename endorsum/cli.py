"""The `endorsum` command. Heavy imports wait until the arguments are known to be good."""

import argparse
import json
import signal
import sys
import time
from collections.abc import Sequence
from functools import partial

from endorsum import __version__
from endorsum.errors import EndorsumError, SettingError


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="endorsum", description="One short summary per news event.")
    parser.add_argument("--version", action="version", version=f"endorsum {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    about = "read a crawl or events, and write summaries and a digest"
    command = summarize = commands.add_parser("summarize", help=about, description=about)
    command.set_defaults(run=run_job, command="summarize")
    command.add_argument("--words", type=int, metavar="N", help="length of a summary (default: about 60)")
    command.add_argument("--model", metavar="DIR", help="the abstractor's folder, URI or Hub name")

    about = "read a crawl, mark copies and group it into events, with no model"
    command = events = commands.add_parser("events", help=about, description=about)
    command.set_defaults(run=run_job, command="events", words=None, model=None)

    for command in (summarize, events):
        command.add_argument("input", metavar="INPUT", help="a file, folder or glob: WARC, JSON, Parquet, CSV, text")
        command.add_argument(
            "output", metavar="OUTPUT", help="a folder or s3:// or gs:// URI; the same command resumes in it"
        )
        command.add_argument("--since", metavar="TIME", help="leave out articles published before this day or time")
        command.add_argument("--until", metavar="TIME", help="leave out those published after it")
        command.add_argument("--previous", metavar="OUTPUT", help="the night before's, or a folder of nights")
        command.add_argument("--overwrite", action="store_true", help="replace what an earlier run left in OUTPUT")

    about = "fine-tune the abstractor on events, with reference summaries or without"
    command = commands.add_parser("train", help=about, description=about)
    command.set_defaults(run=train)
    command.add_argument(
        "events", metavar="EVENTS", help="events with references, such as WCEP's; or a crawl or an OUTPUT"
    )
    command.add_argument("output", metavar="MODEL_DIR", help="a folder or URI; the same command resumes in it")
    command.add_argument("--model", metavar="NAME", help="the BART to start from (default: bart-large-cnn)")
    command.add_argument("--validation", metavar="FILE", help="events to validate on (default: a slice of EVENTS)")
    command.add_argument("--workers", type=int, metavar="N", help="default: one per GPU, up to the batch; or one")
    command.add_argument("--steps", type=int, metavar="N", help="default: two epochs")
    command.add_argument("--words", type=int, metavar="N", help="length of a summary (default: the references')")
    command.add_argument("--examples", metavar="DIR", help="where synopses and votes are kept, for runs to share")
    command.add_argument("--overwrite", action="store_true", help="replace what an earlier run left in MODEL_DIR")

    about = "score summaries against references with ROUGE and BERTScore"
    command = commands.add_parser("evaluate", help=about, description=about)
    command.set_defaults(run=evaluate)
    command.add_argument("summaries", metavar="SUMMARIES", help="an OUTPUT, or JSON Lines of event_id and summary")
    command.add_argument("--references", required=True, metavar="EVENTS", help="JSON Lines of id and references")
    command.add_argument("--words", type=int, metavar="N", help="score only the first N words of each text")
    command.add_argument("--recall", action="store_true", help="ROUGE recall in place of F1")
    command.add_argument("--no-stemming", action="store_true", help="match words as they are")
    command.add_argument("--bertscore", action="store_true", help="add BERTScore, which loads roberta-large")
    command.add_argument("--against", metavar="SUMMARIES", help="another run, for paired differences")
    command.add_argument("--json", action="store_true", help="print one JSON object")

    for command in commands.choices.values():
        command.add_argument(
            "--config", default="default", metavar="NAME|FILE", help="default, fast, topic, paper or a file"
        )
        command.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="change a setting")
    return parser


def run_job(arguments: argparse.Namespace) -> int:
    from endorsum.configs import load_settings, parse_assignments

    started = time.perf_counter()
    window = {"input.since": arguments.since, "input.until": arguments.until}
    overrides = parse_assignments(arguments.set) | {key: value for key, value in window.items() if value is not None}
    settings = load_settings(arguments.config, overrides, words=arguments.words, model=arguments.model)

    from endorsum.configs.trained import settings_with_model
    from endorsum.distributed.request import prepare_request
    from endorsum.distributed.session import ray_session
    from endorsum.terminal import ProgressDisplay, print_report

    if arguments.command == "summarize":
        settings = settings_with_model(arguments.config, overrides, words=arguments.words, model=arguments.model)
    request = prepare_request(
        arguments.command, arguments.input, arguments.output, settings, arguments.overwrite, arguments.previous
    )
    if arguments.previous:
        night = request.previous.store.root if request.previous else f"none yet in {arguments.previous}"
        print(f"The night before: {night}", file=sys.stderr)
    with ProgressDisplay() as display, ray_session(display, settings.runtime.wait_minutes) as progress:
        from endorsum.distributed import job

        outcome = job.run_job(request, progress)
    print_report(outcome, time.perf_counter() - started)
    return 1 if outcome.counts.get("failed") else 0


def train(arguments: argparse.Namespace) -> int:
    from endorsum.configs import load_settings, parse_assignments

    started = time.perf_counter()
    given = {"trainer.workers": arguments.workers, "training.steps": arguments.steps}
    overrides = parse_assignments(arguments.set) | {key: value for key, value in given.items() if value is not None}
    layered = partial(load_settings, arguments.config, overrides, words=arguments.words, model=arguments.model)
    settings = layered()

    from endorsum.distributed.session import ray_session
    from endorsum.distributed.training_request import prepare_training
    from endorsum.terminal import ProgressDisplay, print_training_report

    request = prepare_training(
        arguments.events, arguments.validation, arguments.output, arguments.examples, layered, arguments.overwrite
    )
    with ProgressDisplay() as display, ray_session(display, settings.runtime.wait_minutes) as progress:
        from endorsum.distributed.training import run_training

        outcome = run_training(request, progress)
    print_training_report(outcome, time.perf_counter() - started)
    return 0


def evaluate(arguments: argparse.Namespace) -> int:
    from endorsum.configs import load_settings, parse_assignments
    from endorsum.evaluation.inputs import read_references, read_summaries
    from endorsum.evaluation.report import Report, Scorer
    from endorsum.evaluation.rouge import Rouge
    from endorsum.sources.rules import Rules

    if arguments.words is not None and arguments.words < 1:
        raise SettingError(f"--words must be 1 or more, not {arguments.words}")
    settings = load_settings(arguments.config, parse_assignments(arguments.set))
    references = read_references(arguments.references, Rules.of(settings))
    runs = [
        read_summaries(run, list(references)) for run in (arguments.summaries, arguments.against) if run is not None
    ]
    rouge = Rouge(arguments.words, not arguments.no_stemming, arguments.recall)
    scorer = Scorer(rouge, settings if arguments.bertscore else None)
    report = Report.of(scorer.signature, *(scorer(run, list(references.values())) for run in runs))
    print(json.dumps(report.as_json()) if arguments.json else report)
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) is signal.SIG_DFL:  # nohup stays nohup
            signal.signal(ending, signal.default_int_handler)
    try:
        return int(arguments.run(arguments))
    except EndorsumError as error:
        from endorsum.terminal import harmless

        print("endorsum:", "\n".join(map(harmless, str(error).split("\n"))), file=sys.stderr)
        return 2 if isinstance(error, SettingError) else 1
    except KeyboardInterrupt:
        kept = " Finished work is kept; the same command resumes." if arguments.run is not evaluate else ""
        print(f"endorsum: interrupted.{kept}", file=sys.stderr)
        return 130
