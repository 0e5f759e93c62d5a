"""`endorsum train`, for `ray job submit -- python jobs/train.py EVENTS MODEL_DIR ...`."""

import sys

from endorsum.cli import main

sys.exit(main(["train", *sys.argv[1:]]))
