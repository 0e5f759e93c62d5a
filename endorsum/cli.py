"""The `endorsum` command. Heavy imports wait until the arguments are known to be good."""

import argparse
import signal
import sys
import time
from collections.abc import Sequence

from endorsum import __version__
from endorsum.errors import EndorsumError, SettingError


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="endorsum", description="One short summary per news event.")
    parser.add_argument("--version", action="version", version=f"endorsum {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    about = "summarize events from JSON Lines into an output folder"
    command = commands.add_parser("summarize", help=about, description=about)
    command.set_defaults(run=summarize)
    command.add_argument("input", metavar="INPUT", help="a file, folder or glob of JSON Lines, one event a line")
    command.add_argument("output", metavar="OUTPUT", help="a folder; the same command resumes in it")
    command.add_argument("--words", type=int, metavar="N", help="length of a summary (default: about 60)")
    command.add_argument("--config", default="default", metavar="NAME|FILE", help="default, paper or a YAML file")
    command.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="change a setting; repeatable")
    command.add_argument("--model", metavar="DIR", help="the abstractor's folder or Hub name")
    command.add_argument("--overwrite", action="store_true", help="replace what an earlier run left in OUTPUT")
    return parser


def summarize(arguments: argparse.Namespace) -> int:
    from endorsum.configs import load_settings, parse_assignments

    started = time.perf_counter()
    overrides = parse_assignments(arguments.set)
    settings = load_settings(arguments.config, overrides, words=arguments.words, model=arguments.model)

    from endorsum.distributed.local import local_ray
    from endorsum.distributed.request import prepare_request
    from endorsum.terminal import ProgressDisplay, print_report

    request = prepare_request(arguments.input, arguments.output, settings, arguments.overwrite)
    with ProgressDisplay() as progress:
        progress.begin("Starting Ray")
        with local_ray():
            from endorsum.distributed.job import run_job

            outcome = run_job(request, progress)
    print_report(outcome, time.perf_counter() - started)
    return 1 if outcome.counts["failed"] else 0


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) is signal.SIG_DFL:  # nohup stays nohup
            signal.signal(ending, signal.default_int_handler)
    try:
        return int(arguments.run(arguments))
    except EndorsumError as error:
        print(f"endorsum: {error}", file=sys.stderr)
        return 2 if isinstance(error, SettingError) else 1
    except KeyboardInterrupt:
        print("endorsum: interrupted. Finished parts are kept; the same command resumes.", file=sys.stderr)
        return 130
