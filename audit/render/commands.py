"""The commands that a datasheet prints, with the options that make them read the corpus as the audit did."""

from collections.abc import Mapping, Sequence
from typing import Any

from audit.settings import AuditSettings
from ccaudit_core.resources import BLOCKLIST

# These select removed pages, which the datasheet's variant does not hold.
BEYOND_THE_VARIANT = {"--reason", "--judged-by", "--entry", "--cluster"}
READ_AS_THE_AUDIT = ("datasheet", "search", "review")


def command_words(run: Mapping[str, Any], name: str, arguments: Sequence[str]) -> list[str]:
    """Files go by their names alone, since the user's folders are never published."""
    options = {"--corpus": run["corpus"]}
    if (
        run["manifest"]
        and name in ("datasheet", "search", "export")
        and not BEYOND_THE_VARIANT & set(arguments)
    ):
        options["--variant"] = run["variant"]
    if name in READ_AS_THE_AUDIT:
        options |= {
            "--group": run["group"],
            "--rules": run["rules"] != AuditSettings.rules and run["rules"],
            "--blocklist": run["blocklist"] != BLOCKLIST.name and run["blocklist"],
            "--excluded": run["exclusion"] == "supplied" and "REMOVED_TEXT",
        }
    given = [
        word
        for option, value in options.items()
        if value and option not in arguments
        for word in (option, value)
    ]
    return ["ccaudit", name, *given, *arguments]
