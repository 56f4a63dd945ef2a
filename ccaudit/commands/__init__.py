"""The command line: each command parses options, calls the API and prints."""

IN_ORDER_OF_USE = (
    "demo",
    "datasheet",
    "explore",
    "search",
    "export",
    "check",
    "compare",
    "review",
    "lookup",
    "probe",
    "build",
    "new_study",
    "collect",
    "status",
    "verify",
    "rebuild",
    "resources",
    "cache",
)
"""The module of each command, as `ccaudit --help` lists them."""
