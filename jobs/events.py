"""`endorsum events`, for `ray job submit -- python jobs/events.py INPUT OUTPUT ...`."""

import sys

from endorsum.cli import main

sys.exit(main(["events", *sys.argv[1:]]))
