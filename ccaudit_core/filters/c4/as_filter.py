"""C4's rules as a filter: recorded in a ledger, or as a what-if."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ccaudit_core.filters.blocklist import entries_in
from ccaudit_core.filters.c4 import rules as codes
from ccaudit_core.filters.c4.judging import cleaned, cleaned_pages, cleaning_failures, not_english, too_long
from ccaudit_core.filters.c4.lines import dropped_lines
from ccaudit_core.filters.c4.rules import BLOCKLIST, STAGES, RuleSet, variant_rules
from ccaudit_core.filters.c4.sentences import count_sentences
from ccaudit_core.filters.filter import Check, Failures, Filter, Stage
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.language import detect_languages

C4, C4_LATER = "c4", "c4_later_rules"
_TITLE = "the cleaning rules of the C4 corpus"
_TITLES = {
    "c4_language": "C4's language check",
    "c4_cleaning": "C4's page cleaning",
    "c4_recheck": "C4's check of the cleaned text",
    BLOCKLIST: "the blocklist of banned words",
}


def c4_stages(in_force: Container[str]) -> tuple[Stage, ...]:
    """The stages that have a rule in force."""
    made = {reasons[-1]: variant for variant, reasons in reversed(variant_rules(in_force).items()) if reasons}
    return tuple(
        Stage(name, title, reasons, makes=made.get(reasons[-1]))
        for (name, title), stage in zip(_TITLES.items(), STAGES, strict=True)
        if (reasons := tuple(reason for reason in stage if reason in in_force))
    )


def c4_recorded(rules: RuleSet, in_force: Container[str], variant: str | None) -> tuple[Filter, ...]:
    """The rules that made a ledger's variant, and then any that come later. With no variant, all compare."""
    stages = tuple(_Rules(stage.reasons, rules).explaining(stage) for stage in c4_stages(in_force))
    own = next((number for number, stage in enumerate(stages, 1) if stage.makes == variant and variant), 0)
    whole = Filter(C4, _TITLE, stages, method=thresholds(rules, in_force), focus=_focus(stages))
    if own in (0, len(stages)):
        return (replace(whole, for_comparison=not own),)
    later = Filter(C4_LATER, "C4's later rules", stages[own:], for_comparison=True, focus=whole.focus)
    return replace(whole, stages=stages[:own], focus=None), later


def c4_what_if(rules: RuleSet, blocklist: tuple[str, ...]) -> Filter:
    """What `build` would do, short of deduplication, which no batch can do alone."""
    in_force = (*rules.page_reasons, *[BLOCKLIST] * bool(blocklist))
    stages = []
    for stage in c4_stages(in_force):
        own = _Rules(stage.reasons, rules, blocklist if stage.name == BLOCKLIST else ())
        reads = own.cleaned if stage.name in ("c4_recheck", BLOCKLIST) else None
        stages.append(replace(own.explaining(stage), judge=own.judge, reads=reads))
    return Filter(
        C4,
        _TITLE if blocklist else f"{_TITLE} (without its blocklist)",
        tuple(stages),
        hypothetical=True,
        method=thresholds(rules, in_force),
        limit="C4 also removed repeated lines and URLs across the whole corpus, which is left out here.",
        focus=_focus(stages),
    )


def _focus(stages: Sequence[Stage]) -> str | None:
    return BLOCKLIST if stages[-1].name == BLOCKLIST else None


@dataclass(frozen=True)
class _Rules:
    """Those of one stage."""

    reasons: tuple[str, ...]
    rules: RuleSet
    blocklist: tuple[str, ...] = ()

    def cleaned(self, documents: Documents) -> Documents:
        return cleaned(documents, self.rules)

    def judge(self, documents: Documents) -> Failures:
        first = self.reasons[0]
        if first == BLOCKLIST:
            return {first: np.array(list(map(bool, entries_in(documents, self.blocklist))), np.bool_)}
        if first == codes.LOREM_IPSUM:
            failed = cleaning_failures(documents.text, cleaned_pages(documents, self.rules), self.rules)
        else:
            failed = {first: not_english(documents, self.rules), **too_long(documents.text, self.rules)}
        return {reason: failed[reason] for reason in self.reasons}

    def explaining(self, stage: Stage) -> Stage:
        cleans = codes.TOO_FEW_SENTENCES in self.reasons
        return replace(stage, checks=self.checks, dropped_lines=self.dropped_lines if cleans else None)

    def dropped_lines(self, document: Documents) -> list[str]:
        return dropped_lines(document.text[0], self.rules)

    def checks(self, document: Documents) -> Iterator[Check]:
        rules = self.rules
        for reason in self.reasons:
            if reason in (codes.LANGUAGE, codes.LANGUAGE_AFTER_CLEANING):
                seen = document if reason == codes.LANGUAGE else self.cleaned(document)
                (language,), (probability,) = detect_languages(seen)
                least = f"en, at {rules.min_english_probability:g} or more"
                yield Check(reason, f"{language}, at a probability of {probability:.3f}", least)
            elif reason == codes.TOO_LONG:
                yield Check(
                    reason, f"{len(document.text[0]):,} characters", f"at most {rules.max_page_characters:,}"
                )
            elif reason == BLOCKLIST and self.blocklist:
                (entries,) = entries_in(self.cleaned(document), self.blocklist)
                yield Check(reason, f"entries found: {len(entries)}", "none")
            elif reason == codes.TOO_FEW_SENTENCES:
                sentences = count_sentences(cleaned_pages(document, rules)[0].lines).sum()
                yield Check(
                    reason, f"sentences in the lines kept: {sentences:,}", f"at least {rules.min_sentences}"
                )


def thresholds(rules: RuleSet, in_force: Container[str]) -> str:
    """The rule set in words."""
    source = {
        "released": "as its released code applies them",
        "paper": "as Dodge et al. (2021) summarise them",
    }
    lines = [
        "ends in a full stop, question mark, exclamation mark or straight quote, and has at least "
        f"{rules.min_words_per_line} words"
    ]
    if rules.max_word_characters:
        lines.append(f"has no word of over {rules.max_word_characters:,} characters")
    if rules.drop_javascript_lines:
        lines.append("does not mention JavaScript, cookies or a site's terms")
    faults = {
        codes.TOO_FEW_SENTENCES: f"has fewer than {rules.min_sentences} sentences left",
        codes.LOREM_IPSUM: "holds “lorem ipsum”",
        codes.CURLY_BRACKET: "holds a curly bracket",
        codes.TOO_LONG: f"is longer than {rules.max_page_characters or 0:,} characters",
        codes.DUPLICATE_URL: "repeats another's URL",
        codes.LANGUAGE_AFTER_CLEANING: "is no longer English once cleaned",
        BLOCKLIST: "holds an entry of the blocklist once cleaned",
    }
    *most, last = (fault for reason, fault in faults.items() if reason in in_force)
    return (
        f"C4's rules are taken {source[rules.name]} (the rule set “{rules.name}”). A page must be English "
        f"with a probability of at least {rules.min_english_probability:g}. A line is kept if it "
        f"{', and '.join(lines)}. A page is removed if it {', '.join(most)} or {last}."
    )
