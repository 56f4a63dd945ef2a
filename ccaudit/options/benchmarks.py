"""Which benchmarks are looked for."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

from ccaudit.options.declaring import Option, heading


@heading("What to measure")
class BenchmarkOptions(TypedDict, total=False):
    benchmarks: Annotated[
        Sequence[str],
        Option(
            "FILE:FIELD",
            "Add a benchmark of your own. FILE:QUESTION+ANSWER takes whole items, with their passage and "
            "choices; FIELD=label marks a single field that holds the answer. "
            "NAME=FILE:FIELD gives it a public name. "
            "A known name (as gsm8k) or `none` narrows the known ones.",
            flag="--benchmark",
        ),
    ]
