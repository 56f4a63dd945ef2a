"""When a measure has too little to go on: the fewest documents for a finding, and the usual lacks."""

from ccaudit_audit.engine import NotMeasured

MIN_TO_RANK = 10
"""Fewer documents are counted, but not ranked, compared or clustered."""
MIN_FOR_A_SHARE = 30
"""A share of a corpus or sample with fewer documents is listed, but is no finding."""


def no_urls() -> NotMeasured:
    return NotMeasured("No document has a URL.", "ccaudit datasheet --corpus CORPUS --url-field FIELD")
