"""On PYTHONPATH, this kills any process whose pipeline is given the event that POISON names."""

import os
import signal
import sys
from importlib.machinery import PathFinder


def poison(pipeline):
    summarize = pipeline.summarize

    def deadly(self, events, *rest):
        if any(event.id == os.environ.get("POISON") for event in events):
            os.kill(os.getpid(), signal.SIGKILL)
        return summarize(self, events, *rest)

    pipeline.summarize = deadly


class Finder:
    def find_spec(self, name, path, target=None):
        if name != "endorsum.summary.pipeline":
            return None
        spec = PathFinder.find_spec(name, path)
        load = spec.loader.exec_module
        spec.loader.exec_module = lambda module: (load(module), poison(module.Pipeline))
        return spec


sys.meta_path.insert(0, Finder())
