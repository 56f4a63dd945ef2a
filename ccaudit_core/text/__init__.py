"""Text as rules and measures read it: words, tokens, terms, languages, URLs and pages."""
