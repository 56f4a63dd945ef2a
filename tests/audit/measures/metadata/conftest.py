from tests.support.lookup_fixtures import empty_store, wayback

__all__ = ["empty_store", "wayback"]
