from tests.support.content_fixtures import blocklist, foreign, ledger

__all__ = ["blocklist", "foreign", "ledger"]
