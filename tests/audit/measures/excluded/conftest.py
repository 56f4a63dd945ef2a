from tests.support.removal_fixtures import blocklist, built, corpus, pages, reached, what_if

__all__ = ["blocklist", "built", "corpus", "pages", "reached", "what_if"]
