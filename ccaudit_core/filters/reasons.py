"""Each reason code in words. The codes are stable, since users group by them; the words may change."""

DESCRIPTIONS = {
    # C4's rules
    "language": "not English (langdetect)",
    "too_long": "page too long",
    "duplicate_url": "repeated URL",
    "lorem_ipsum": "lorem ipsum",
    "curly_bracket": "curly bracket",
    "too_few_sentences": "too few sentences",
    "sentences_after_deduplication": "too few sentences after deduplication",
    "language_after_cleaning": "not English after cleaning",
    "blocklist": "blocklist",
    # A study's triage
    "boilerplate_signature": "menu, cookie or shop wording near the term",
    "directory_page": "looks like a directory or index",
    "url_denylist": "URL of a tag, search, forum, shop or spam page",
    "domain_cap": "over the cap for one domain",
    # A study's fetched pages
    "fetch_pending": "not fetched yet",
    "not_in_index": "capture not in the crawl's index",
    "extraction_failed": "the extractor hung or crashed",
    "no_main_text": "no main text found",
    "term_not_in_main_text": "term only outside the main text",
    "schema_type": "marked up as a listing, product or similar page",
    "gopher_repetition": "repetitive (Gopher)",
    "gopher_quality": "low quality (Gopher)",
    "fineweb_quality": "low quality (FineWeb)",
    "no_substance": "too little prose around the term",
    "main_text_not_english": "main text not English (py3langid)",
    "near_duplicate": "near-duplicate of a kept page",
    # All the rules of a variant together
    "any": "any rule",
    # Several rules of a collected corpus, taken together
    "any_c4_rule": "any of C4's rules",
    "any_study_stage": "any stage of the study",
    "study_quality_gate": "the study's quality gate",
    # Text given with --excluded
    "excluded": "excluded by the corpus's makers",
}


def describe(code: str) -> str:
    """A short phrase that can head a row of a table."""
    return DESCRIPTIONS.get(code, code.replace("_", " "))
