"""A data set card for the Hugging Face Hub."""

import re
from typing import Any

import yaml

from ccaudit_audit.engine.results import Results
from ccaudit_audit.render.answers import Answers
from ccaudit_audit.render.document import Node
from ccaudit_audit.render.writers.markdown import MarkdownWriter
from ccaudit_core.ledger.card import card_configs
from ccaudit_core.runtime.progress import log

# The Hub's identifiers for the usual licences of corpora. It refuses a card with one that it does not know.
HUB_LICENCES = (
    "apache-2.0 mit cc0-1.0 cc-by-4.0 cc-by-sa-4.0 cc-by-nc-4.0 cc-by-nd-4.0 cc-by-nc-sa-4.0 cc-by-nc-nd-4.0 "
    "cc-by-3.0 cc-by-sa-3.0 odc-by odbl pddl cdla-permissive-2.0 cdla-sharing-1.0 unlicense"
)
_SIZE_STEPS = ("1K", "10K", "100K", "1M", "10M", "100M", "1B", "10B", "100B", "1T")


def data_set_card(results: Results, title: str, answers: Answers, body: Node) -> bytes:
    header: dict[str, Any] = {"pretty_name": title}
    if answers["licence"]:
        header["license"] = hub_licence(answers["licence"])
    header |= {
        "size_categories": [size_category(results.facts["overview"]["documents"])],
        "tags": ["ccaudit"],
    }
    if manifest := results.run["manifest"]:
        header["configs"] = card_configs(manifest)
    return f"---\n{yaml.safe_dump(header, sort_keys=False)}---\n\n{MarkdownWriter().write(body)}".encode()


def hub_licence(answer: str) -> str:
    slug = re.sub(r"[^a-z0-9.]+", "-", answer.lower()).strip("-.")
    # Several licences have only a version 1.0, which people write or leave out as they please.
    known = {name.removesuffix("-1.0"): name for name in HUB_LICENCES.split()}
    found = known.get(re.sub(r"-v?1\.0$", "", slug))
    if not found:
        log.warning("The card says license: other. The identifiers that it knows are %s.", HUB_LICENCES)
    return found or "other"


def size_category(documents: int) -> str:
    step = len(str(documents)) - 4
    if step < 0:
        return "n<1K"
    return f"{_SIZE_STEPS[step]}<n<{_SIZE_STEPS[step + 1]}" if step + 1 < len(_SIZE_STEPS) else "n>1T"
