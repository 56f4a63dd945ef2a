from tests.support.build_fixtures import corpus, ledger, real_pages, source

__all__ = ["corpus", "ledger", "real_pages", "source"]
