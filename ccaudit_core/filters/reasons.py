"""Each reason code in words. The codes are stable, since users group by them; the words may change."""

from ccaudit_core.filters import study
from ccaudit_core.filters.c4 import rules

ANY = "any"
"""All the rules of a variant together."""
ANY_C4, ANY_STUDY, ANY_GATE = "any_c4_rule", "any_study_stage", "study_quality_gate"
"""Several rules of a collected corpus, taken together."""
SUPPLIED = "excluded"
"""The stage, and the reason, of removed text for which no other is given."""
RARE_REASONS = "other reasons"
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
    study.DOMAIN_CAP: "over the yearly limit per domain",
    study.FETCH_PENDING: "not fetched yet",
    study.NOT_IN_INDEX: "capture not in the crawl's index",
    study.EXTRACTION_FAILED: "the extractor hung or crashed",
    study.NO_MAIN_TEXT: "no main text found",
    study.TERM_NOT_IN_MAIN_TEXT: "term only outside the main text, as in a menu",
    study.SCHEMA_TYPE: "marked up as a listing, product or similar page",
    study.GOPHER_REPETITION: "repetitive (Gopher)",
    study.GOPHER_QUALITY: "low quality (Gopher)",
    study.FINEWEB_QUALITY: "low quality (FineWeb)",
    study.NO_SUBSTANCE: "too little prose around the term",
    study.NOT_ENGLISH: "main text not in English",
    study.NEAR_DUPLICATE: "near-duplicate of a kept page",
    study.OTHER_GROUP: "kept only for another group's term",
    ANY: "any rule",
    ANY_C4: "any of C4's rules",
    ANY_STUDY: "any stage of the study",
    ANY_GATE: "the study's quality gate",
    SUPPLIED: "excluded by the corpus's makers",
}

# The codes of DataTrove 0.10. No phrase gives a limit, since a pipeline may set its own. The plain words that
# it also writes (empty, domain, subdomain, url, contaminated) could be any tool's, and stay as they are.
DATATROVE = {
    **{code: DESCRIPTIONS[code] for code in ("lorem_ipsum", "curly_bracket", "too_few_sentences")},
    "< 3 paragraphs": "too few long paragraphs",
    "document_removed_with_badwords": "holds a banned word",
    "dup_para_frac": "many repeated paragraphs",
    "dup_para_char_frac": "much text in repeated paragraphs",
    "dup_line_frac": "many repeated lines",
    "dup_line_char_frac": "much text in repeated lines",
    **{f"top_{n}_gram": f"one {n}-word phrase recurs too much" for n in range(2, 5)},
    **{f"duplicated_{n}_n_grams": f"many repeated {n}-word phrases" for n in range(5, 11)},
    "gopher_short_doc": "too few words",
    "gopher_long_doc": "too many words",
    "gopher_below_avg_threshold": "words too short on average",
    "gopher_above_avg_threshold": "words too long on average",
    "gopher_too_many_hashes": "too many # signs",
    "gopher_too_many_ellipsis": "too many ellipses",
    "gopher_too_many_bullets": "too many lines with a bullet",
    "gopher_too_many_end_ellipsis": "too many lines end in an ellipsis",
    "gopher_below_alpha_threshold": "too much punctuation, numbers or symbols",
    "gopher_enough_stop_words": "too few small words such as ‘the’",
    "line_punct_ratio": "too few lines end in punctuation",
    "short_line_ratio": "too many short lines",
    "char_dup_ratio": "too much text in repeated lines",
    "list_ratio": "too many line breaks per word",
    "hard_blacklisted": "a banned word in the URL",
    "soft_blacklisted": "several suspect words in the URL",
    "blacklisted_subword": "a banned string in the URL",
}
# The kinds of text that those codes stand for, by how a code begins. The first that fits counts.
_KINDS_OF_TEXT = {
    "repetitive text": ("dup", "top_", "char_dup"),
    "pages with little prose": ("too_few_sentences", "< 3", "gopher_short"),
    "very long text": ("gopher_long",),
    "text that is not prose": ("gopher_", "line_punct", "short_line", "list_ratio"),
    "code or filler text": ("lorem_ipsum", "curly_bracket"),
    "banned words": ("document_removed", "hard_black", "soft_black", "blacklisted"),
}


def kind_of_text(reason: str) -> str:
    """What is removed for this reason, more broadly. A reason that we do not know is quoted."""
    kinds = (kind for kind, starts in _KINDS_OF_TEXT.items() if reason.startswith(starts))
    return next(kinds) if reason in DATATROVE else f"“{reason}”"


def describe(code: str) -> str:
    """A short phrase that can head a row of a table. A code may be STAGE/REASON."""
    stage, _, reason = code.rpartition("/")
    if reason in DATATROVE:
        return DATATROVE[reason] + (f" ({stage})" if stage else "")
    return DESCRIPTIONS.get(code, code.replace("_", " "))
