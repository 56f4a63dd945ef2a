"""How samples are drawn."""

from typing import Annotated, TypedDict

from ccaudit.options.declaring import Option, heading
from ccaudit_audit import defaults


@heading("Sampling")
class SeedOption(TypedDict, total=False):
    seed: Annotated[int, Option("N", "The same seed draws the same samples.", defaults.SEED, minimum=0)]


@heading("Sampling")
class SamplingOptions(SeedOption, total=False):
    sample: Annotated[
        int,
        Option(
            "N",
            "The most documents for measures that use a sample, as clusters do.",
            defaults.SAMPLE,
            minimum=1,
        ),
    ]
