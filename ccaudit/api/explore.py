"""The explorer."""

import webbrowser
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, Unpack

from ccaudit.api.datasheet import measured, open_for_datasheet
from ccaudit.api.gathering import review
from ccaudit.arguments import audit_settings, execution, takes_options
from ccaudit.options.datasheet import ExploreOptions
from ccaudit.options.declaring import declared
from ccaudit.options.gathering import ReviewOptions
from ccaudit.printed_options import with_typed_options
from ccaudit_audit.engine import Subject
from ccaudit_audit.explore.linking import LinkedDatasheet
from ccaudit_audit.explore.own_sheet import OwnSheet
from ccaudit_audit.explore.server import Explorer, listening_socket
from ccaudit_audit.explore.session import open_session
from ccaudit_audit.render.answers import read_answers
from ccaudit_audit.render.templates import Templates
from ccaudit_audit.review.sheet import SUFFIXES
from ccaudit_audit.sources.opening import open_subject
from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import locate

DATASHEET = "datasheet"
"""Where `ccaudit datasheet` keeps the answers, unless told otherwise."""


@takes_options
def explore(corpus: Any, **options: Unpack[ExploreOptions]) -> Explorer:
    """Start a local web page on which every number of the datasheet opens its documents.

    `corpus` and the options are those of `datasheet`. Returns once the page is ready, with its `.address`. It
    runs until `.close()`, or the end of a `with` block.
    """
    if (sheet := locate(options["review"])).suffix.lower() not in SUFFIXES:
        raise InputError(f"{sheet}: a review sheet is an .xlsx or .csv file. Give --review such a name.")
    templates, answers = Templates(options["templates"]), read_answers(DATASHEET, options["answers"])
    with ExitStack() as held:
        listener = held.enter_context(listening_socket(options["port"]))  # A busy port is refused early.
        subject = open_for_datasheet(corpus, options, answers)
        results = with_typed_options(
            measured(subject, corpus, DATASHEET, options), corpus, options, is_public=False
        )
        draw = partial(review, corpus, **_shared_with_review(options))
        own = OwnSheet(sheet, draw, partial(_whole_with_labels, corpus, options))
        session = held.enter_context(open_session(subject, results, own))
        explorer = Explorer(LinkedDatasheet(session, answers, templates), listener, held.pop_all())
    if not options["no_browser"]:
        webbrowser.open(explorer.address)
    return explorer


def _whole_with_labels(corpus: Any, options: Mapping[str, Any], labels: Sequence[str]) -> Subject:
    settings = audit_settings({**options, "labels": labels, "read": None})
    return open_subject(corpus, settings, execution(options))


def _shared_with_review(options: Mapping[str, Any]) -> dict[str, Any]:
    shared = set(declared(ExploreOptions)) & set(declared(ReviewOptions))
    return {each.name: options[each.name] for each in shared}
