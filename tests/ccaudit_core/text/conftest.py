from tests.support.build_fixtures import real_pages

__all__ = ["real_pages"]
