"""The names of a study's tracks, of its stages, and of the reasons for which they remove a page."""

TREND, CORPUS = TRACKS = ("trend", "corpus")

# What a collection counts before it has hits.
DRAWN, SCANNED, LONG_ENOUGH = "drawn", "scanned", "long_enough"
# How far a hit can come, in order.
STAGES = ("candidate", "triaged", "fetched", "validated", "english", "gated", "kept")
CANDIDATE, TRIAGED, FETCHED, VALIDATED, ENGLISH, GATED, KEPT = STAGES
UNDER_CAP, TRIAGED_CAPPED, VALIDATED_CAPPED = "under_cap", "triaged_capped", "validated_capped"
# Why a hit's page has no verdict.
PENDING, NOT_IN_INDEX, PAGE_FAILED = LOSSES = ("pending", "not_in_index", "page_failed")

BOILERPLATE_SIGNATURE = "boilerplate_signature"
DIRECTORY_PAGE = "directory_page"
URL_DENYLIST = "url_denylist"
DOMAIN_CAP = "domain_cap"
FETCH_PENDING = "fetch_pending"
EXTRACTION_FAILED = "extraction_failed"
NO_MAIN_TEXT = "no_main_text"
TERM_NOT_IN_MAIN_TEXT = "term_not_in_main_text"
NOT_ENGLISH = "main_text_not_english"
SCHEMA_TYPE = "schema_type"
GOPHER_REPETITION = "gopher_repetition"
GOPHER_QUALITY = "gopher_quality"
FINEWEB_QUALITY = "fineweb_quality"
NO_SUBSTANCE = "no_substance"
NEAR_DUPLICATE = "near_duplicate"
OTHER_GROUP = "other_group"
"""With one term group chosen: the page is kept, but not for a term of that group."""

TRIAGE_REASONS = (BOILERPLATE_SIGNATURE, DIRECTORY_PAGE, URL_DENYLIST)
VALIDATION_REASONS = (EXTRACTION_FAILED, NO_MAIN_TEXT, TERM_NOT_IN_MAIN_TEXT)
QUALITY_REASONS = (SCHEMA_TYPE, GOPHER_REPETITION, GOPHER_QUALITY, FINEWEB_QUALITY, NO_SUBSTANCE)
# Language leads, or the rule on English stop words would take the blame for foreign pages.
GATE_REASONS = (NOT_ENGLISH, *QUALITY_REASONS)
PAGE_REASONS = VALIDATION_REASONS + GATE_REASONS
REASONS = (*TRIAGE_REASONS, DOMAIN_CAP, FETCH_PENDING, NOT_IN_INDEX, *PAGE_REASONS, NEAR_DUPLICATE)
MISHAPS = (FETCH_PENDING, NOT_IN_INDEX, EXTRACTION_FAILED)
"""Reasons that are no verdict on a page."""
