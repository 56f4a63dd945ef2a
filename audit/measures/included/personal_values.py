from ccaudit_audit.fields.personal import KINDS, personal_values

__all__ = ["KINDS", "personal_values"]
