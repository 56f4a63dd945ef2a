"""The commands that a datasheet prints, with the options that make them read the corpus as the audit did."""

from collections.abc import Mapping, Sequence
from typing import Any

from ccaudit_audit.engine.settings import AuditSettings

# These select removed pages, which the datasheet's variant does not hold.
BEYOND_THE_VARIANT = {"--reason", "--judged-by", "--entry", "--cluster"}
READ_AS_THE_AUDIT = ("datasheet", "search", "review")
READING_OPTIONS = ("--corpus", "--text-field", "--url-field", "--encoding")


def command_words(run: Mapping[str, Any], name: str, arguments: Sequence[str]) -> list[str]:
    options = {option: value for option, value in run["options"].items() if option in READING_OPTIONS}
    if run["manifest"] and name in ("datasheet", "search") and not BEYOND_THE_VARIANT & set(arguments):
        options["--variant"] = run["variant"]
    if name in READ_AS_THE_AUDIT:
        options |= run["options"] | {"--group": run["group"]}
        if run["rules"] != AuditSettings.rules:
            options["--rules"] = run["rules"]
    kept = {option: value for option, value in options.items() if value and option not in arguments}
    return ["ccaudit", name, *(word for pair in kept.items() for word in pair), *arguments]
