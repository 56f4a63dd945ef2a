"""What fields are derived from. Every command that reads a corpus takes these."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypedDict

from ccaudit.options.declaring import Option, PathLike, heading


@heading("What to measure")
class FieldOptions(TypedDict, total=False):
    plugins: Annotated[
        Sequence[PathLike | Callable[..., Any]],
        Option("FILE.py", "Add the fields and measures in this file.", flag="--plugin"),
    ]
    benchmarks: Annotated[
        Sequence[str],
        Option(
            "FILE:FIELD",
            "Add a benchmark of your own. FILE:QUESTION+ANSWER takes whole items, with their passage and "
            "choices; FIELD=label marks a single field that holds the answer. "
            "NAME=FILE:FIELD gives it a public name. "
            "A known name (as gsm8k) or `none` narrows the known ones.",
            flag="--benchmark",
            is_path=True,
        ),
    ]
