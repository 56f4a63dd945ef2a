"""Every option, declared once for both the command line and the API.

An option is one entry of a `TypedDict`, and its docstring is its help. A command and its API function both
take `**options: Unpack[ThatCommandsOptions]`, which inherits the groups that it shares with other commands.
The value arrives in the field of the same name in `ReadOptions` or `AuditSettings`, if there is one.
"""
