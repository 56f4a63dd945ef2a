from ccaudit_audit.fields.language import NAMES

__all__ = ["NAMES"]
