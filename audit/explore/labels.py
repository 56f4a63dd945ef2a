"""The explorer's words for facets and their values."""

from collections.abc import Sequence

from ccaudit_audit.explore.session import Session
from ccaudit_audit.measures.identities import IDENTITIES
from ccaudit_audit.measures.included.language_names import NAMES
from ccaudit_audit.render import wording
from ccaudit_core.filters.reasons import describe

TITLES = {
    "stage": "Removed at stage",
    "reason": "Reason",
    "judged-by": "Reached stage",
    "entry": "Blocklist entry",
    "cluster": "Cluster of removed pages",
    "contaminated-by": "Benchmark",
    "personal": "Personal detail",
    "domain": "Domain",
    "site": "Site",
    "suffix": "Suffix",
    "year": "Year of capture",
    "language": "Language",
    "identity": "Identity words",
    "dialect": "Dialect",
}
FACETS = {name: name for name in TITLES if name not in ("judged-by", "suffix")} | {
    "contaminated-by": "benchmark"
}
"""By its parameter in an address, the tag that each facet counts."""
OFFENSIVE = ("entry", "cluster")
PERSONAL = {"email": "e-mail address", "phone": "phone number", "ip": "IP address"}


def sides(session: Session) -> tuple[str, str]:
    """What to call the kept pages and the removed ones."""
    return (
        ("Would be kept", "Would be removed")
        if session.subject.filters[0].hypothetical
        else ("Kept", "Removed")
    )


def label(session: Session, parameter: str, value: str) -> str:
    match parameter:
        case "stage" | "judged-by" | "reason":
            return _rule(session, value)
        case "identity":
            return next((each.label for each in IDENTITIES if each.name == value), value)
        case "language":
            return NAMES.get(value, value)
        case "dialect":
            return wording.STYLES["dialect"](value)
        case "personal":
            return PERSONAL.get(value, value)
        case "cluster":
            clusters = session.results.tables.get("clusters")
            names = (
                {}
                if clusters is None
                else dict(zip(clusters["cluster"].astype(str), clusters["name"], strict=True))
            )
            return str(names.get(value, value))
    return value


def reasons(session: Session, tags: Sequence[str]) -> list[str]:
    """Why the leading filter removes a page. Another filter's reasons would not explain its side."""
    stages = tuple(f"{stage.name}/" for stage in session.subject.filters[0].stages)
    return [_rule(session, tag) for tag in tags if tag.startswith(stages)]


def facet_label(session: Session, parameter: str, value: str) -> str:
    """A rule of any other filter than the leading one is marked, since its pages can be on either side."""
    is_rule = parameter in ("stage", "reason")
    is_of_another = is_rule and not reasons(session, [f"{value}/" if parameter == "stage" else value])
    return label(session, parameter, value) + " (for comparison)" * is_of_another


def reason_code(session: Session, tag: str) -> str:
    """What `--reason` takes for the tag STAGE/REASON. Our own reasons need no stage."""
    for stage in (stage for each in session.subject.filters for stage in each.stages):
        reason = tag.removeprefix(f"{stage.name}/")
        if reason != tag and (stage.reasons or reason == stage.name):
            return reason
    return tag


def _rule(session: Session, code: str) -> str:
    for stage in (stage for each in session.subject.filters for stage in each.stages):
        if code == stage.name:
            return stage.label
        if code.startswith(f"{stage.name}/"):
            reason = code.removeprefix(f"{stage.name}/")
            return describe(reason) if stage.reasons else reason
    return next((each.title for each in session.subject.filters if each.name == code), describe(code))
