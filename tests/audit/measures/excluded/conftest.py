from tests.support.removal_fixtures import blocklist, built, corpus, pages, what_if

__all__ = ["blocklist", "built", "corpus", "pages", "what_if"]
