"""The resources that a datasheet's sections will download, so that their total can be said first."""

from collections.abc import Iterator

from ccaudit_audit.engine.settings import AuditSettings
from ccaudit_audit.measures.included.contamination.choice import benchmarks_to_download
from ccaudit_core.net.resources import DIALECT_COUNTS, DIALECT_VOCABULARY, GEOIP, Resource


def resources_wanted(settings: AuditSettings) -> Iterator[Resource]:
    def is_measured(section: str) -> bool:
        return not settings.sections or section in settings.sections

    if is_measured("countries") and not settings.geoip:
        yield GEOIP
    if is_measured("contamination"):
        yield from benchmarks_to_download(settings.benchmarks)
    if is_measured("dialect"):
        yield from (DIALECT_VOCABULARY, DIALECT_COUNTS)
