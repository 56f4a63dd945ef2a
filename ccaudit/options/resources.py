"""The options of `resources`."""

from typing import Annotated

from ccaudit.options.declaring import Option
from ccaudit.options.running import OfflineOption


class ResourceOptions(OfflineOption, total=False):
    fetch: Annotated[bool, Option(None, "Download those that are missing.")]
