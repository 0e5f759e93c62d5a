"""`endorsum summarize`, for `ray job submit -- python jobs/summarize.py INPUT OUTPUT ...`."""

import sys

from endorsum.cli import main

sys.exit(main(["summarize", *sys.argv[1:]]))
