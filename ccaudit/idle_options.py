"""Tells the user of an option that changed nothing in a datasheet."""

from collections.abc import Mapping
from typing import Any

from ccaudit.options.datasheet import DatasheetOptions
from ccaudit.options.declaring import printed_choices
from ccaudit_audit.engine import Results, Subject
from ccaudit_audit.engine.plugins import with_plugins
from ccaudit_core.filters.c4 import rules
from ccaudit_core.ledger.reading import recorded_study
from ccaudit_core.runtime.progress import log

_RULES_THAT_READ = {"--blocklist": rules.BLOCKLIST, "--rules": rules.TOO_FEW_SENTENCES}


def say_what_had_no_effect(results: Results, subject: Subject, options: Mapping[str, Any]) -> None:
    for kind in with_plugins(subject.settings.plugins):
        if kind.name in subject.settings.sections and kind.name not in results.sections:
            lacks_study = kind.needs_study and not recorded_study(subject.manifest)
            lack = "a corpus that `ccaudit collect` made" if lacks_study else "other data or options"
            log.warning("--section %s had no effect: that section needs %s.", kind.name, lack)
    reasons = {reason for each in subject.filters for stage in each.stages for reason in stage.reasons}
    for option in printed_choices(DatasheetOptions, options):
        is_read = option.derives in subject.corpus.derived.prepared or results.facts.keys() & option.sections
        if option.sections and not is_read:
            why = f"it is for the section {' or '.join(option.sections)}, which was not measured"
            log.warning("%s had no effect: %s.", option.flag, why)
        if option.flag in _RULES_THAT_READ and _RULES_THAT_READ[option.flag] not in reasons:
            log.warning("%s changed no filter: it is for C4's rules. Add --filter c4.", option.flag)
    if subject.settings.agents and not subject.settings.robots:
        log.warning("--agent had no effect: it needs --robots.")
