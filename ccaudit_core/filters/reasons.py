"""Each reason code in words. The codes are stable, since users group by them; the words may change."""

from ccaudit_core.filters import study
from ccaudit_core.filters.c4 import rules

ANY = "any"
"""All the rules of a variant together."""
ANY_C4, ANY_STUDY, ANY_GATE = "any_c4_rule", "any_study_stage", "study_quality_gate"
"""Several rules of a collected corpus, taken together."""
SUPPLIED = "excluded"
"""The stage, and the reason, of removed text for which no other is given."""
ON_LANGUAGE = (rules.LANGUAGE, rules.LANGUAGE_AFTER_CLEANING, study.NOT_ENGLISH)

DESCRIPTIONS = {
    rules.LANGUAGE: "not English (langdetect)",
    rules.TOO_LONG: "page too long",
    rules.DUPLICATE_URL: "repeated URL",
    rules.LOREM_IPSUM: "lorem ipsum",
    rules.CURLY_BRACKET: "curly bracket",
    rules.TOO_FEW_SENTENCES: "too few sentences",
    rules.SENTENCES_AFTER_DEDUPLICATION: "too few sentences after deduplication",
    rules.LANGUAGE_AFTER_CLEANING: "not English after cleaning",
    rules.BLOCKLIST: "blocklist",
    study.BOILERPLATE_SIGNATURE: "menu, cookie or shop wording near the term",
    study.DIRECTORY_PAGE: "looks like a directory or index",
    study.URL_DENYLIST: "URL of a tag, search, forum, shop or spam page",
    study.DOMAIN_CAP: "over the cap for one domain",
    study.FETCH_PENDING: "not fetched yet",
    study.NOT_IN_INDEX: "capture not in the crawl's index",
    study.EXTRACTION_FAILED: "the extractor hung or crashed",
    study.NO_MAIN_TEXT: "no main text found",
    study.TERM_NOT_IN_MAIN_TEXT: "term only outside the main text",
    study.SCHEMA_TYPE: "marked up as a listing, product or similar page",
    study.GOPHER_REPETITION: "repetitive (Gopher)",
    study.GOPHER_QUALITY: "low quality (Gopher)",
    study.FINEWEB_QUALITY: "low quality (FineWeb)",
    study.NO_SUBSTANCE: "too little prose around the term",
    study.NOT_ENGLISH: "main text not English (py3langid)",
    study.NEAR_DUPLICATE: "near-duplicate of a kept page",
    study.OTHER_GROUP: "kept only for another group's term",
    ANY: "any rule",
    ANY_C4: "any of C4's rules",
    ANY_STUDY: "any stage of the study",
    ANY_GATE: "the study's quality gate",
    SUPPLIED: "excluded by the corpus's makers",
}


def describe(code: str) -> str:
    """A short phrase that can head a row of a table."""
    return DESCRIPTIONS.get(code, code.replace("_", " "))
