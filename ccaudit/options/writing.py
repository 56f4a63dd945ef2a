"""What goes into a written page besides the results."""

from typing import Annotated, TypedDict

from ccaudit.options.declaring import Option, PathLike, heading


@heading("Writing", printed=False)
class TemplateOption(TypedDict, total=False):
    templates: Annotated[PathLike | None, Option("DIR", "Jinja templates that replace ours.")]


@heading("Writing", printed=False)
class WritingOptions(TemplateOption, total=False):
    card: Annotated[
        PathLike | None,
        Option(
            "FILE",
            "Your data set's card, to which ours is added. Default: the corpus's own, if it has one.",
        ),
    ]
    answers: Annotated[
        PathLike | None,
        Option(
            "FILE", "Your answers to the datasheet's questions. Default: answers.yaml in the output folder."
        ),
    ]
