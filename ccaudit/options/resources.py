"""The options of `resources`."""

from typing import Annotated

from ccaudit.options.collecting import SourceOption
from ccaudit.options.declaring import Option
from ccaudit.options.lookup import WaybackOption
from ccaudit.options.running import OfflineOption


class ResourceOptions(SourceOption, WaybackOption, OfflineOption, total=False):
    fetch: Annotated[bool, Option(None, "Download those that are missing.")]
    check: Annotated[
        bool, Option(None, "Instead, put one small question to each outside service, and say what works.")
    ]
