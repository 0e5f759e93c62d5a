"""What each part that `default` adds to the method earns: `default` without it. Prints a Markdown table."""

import argparse
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

from benchmarks.quality import compare
from endorsum.endorsement import dossier
from endorsum.endorsement.coverage import concept_weights
from endorsum.summary import composition, pipeline
from endorsum.summary.composition import Composer


def without_origin(origin: str) -> list:
    drafts = Composer.drafts
    return [patch.object(Composer, "drafts", lambda self, texts, own: drafts(self, texts * (own != origin), own))]


def without_part(place: int) -> list:
    """An article's parts are its text, its lead and its synopsis. Only composition loses one."""

    def weights(holders):
        return concept_weights((parts[:place] + parts[place + 1 :], trust) for parts, trust in holders)

    def compose(written, quotes, whole, *rest):
        with patch.object(dossier, "concept_weights", weights):
            return composition.compose(written, quotes, dossier.Dossier(whole.candidates), *rest)

    return [patch.object(pipeline, "compose", compose)]


PATCHES = {
    "no synopsis sentences": without_origin("synopsis"),
    "no quoted sentences": without_origin("article"),
    "no weight from leads": without_part(1),
    "no weight from synopses": without_part(2),
    "no rule for later reports": [patch.object(composition, "is_overtaken", lambda *_: False)],
    "no rules for antecedents and ties": [
        patch.object(composition, "assumed_words", lambda *_: ()),
        patch.object(Composer, "follows", lambda *_: True),
    ],
    "no rules for facts told twice": [
        patch.object(Composer, "repeats", lambda *_: False),
        patch.object(Composer, "opens_again", lambda *_: False),
    ],
}
SETTINGS = [
    "composition.abstractor_share=0",
    "composition.method=opening",
    "pseudo_document.ranking=votes",
    "pseudo_document.repeat_share=null",
    "fast",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("events", type=Path)
    print_row = compare(parser.parse_args().events, words=100)
    for variant in ["default", *SETTINGS]:
        print_row(variant, variant)
    for name, patches in PATCHES.items():
        with ExitStack() as stack:
            for each in patches:
                stack.enter_context(each)
            print_row(name, "default")


if __name__ == "__main__":
    main()
