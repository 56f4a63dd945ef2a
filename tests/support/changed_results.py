"""Rare findings, from real results in which some facts are changed."""

from dataclasses import replace


def with_facts(results, section, **facts):
    own = results.sections[section]
    changed = replace(own, findings=replace(own.findings, facts={**own.findings.facts, **facts}))
    return replace(results, sections={**results.sections, section: changed})
