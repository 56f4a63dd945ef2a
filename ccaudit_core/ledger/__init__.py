"""The corpus folder that `build` and `collect` write: every page, with every rule's verdict."""

from ccaudit_core.ledger.reading import Ledger, LedgerFile, is_ledger

__all__ = ["Ledger", "LedgerFile", "is_ledger"]
