from tests.support.demo_fixtures import demo_datasheet

__all__ = ["demo_datasheet"]
