"""TensorBoard logs, on a disk as they grow, and in a bucket at each checkpoint."""

import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from tensorboardX import SummaryWriter

from endorsum import storage
from endorsum.storage import Location


class Board(ExitStack):
    def __init__(self, folder: Location, first_step: int) -> None:
        super().__init__()
        self.folder = folder
        self.local = folder if isinstance(folder, Path) else Path(self.enter_context(tempfile.TemporaryDirectory()))
        # Purging hides the steps that a killed run logged after its last checkpoint.
        self.writer = self.enter_context(SummaryWriter(str(self.local), purge_step=first_step, flush_secs=10))
        self.writer.purge_step = None  # or each later file would hide the earlier ones

    def log(self, step: int, values: Mapping[str, float]) -> None:
        for name, value in values.items():
            self.writer.add_scalar(name, value, step)

    def save(self) -> None:
        self.writer.close()  # only this empties its queue; the next value opens another file
        for path in self.local.iterdir() if self.local != self.folder else ():
            storage.copy(path, self.folder / path.name)
            path.unlink()
