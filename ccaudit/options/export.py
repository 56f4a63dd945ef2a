"""The options of `export`."""

from typing import Annotated

from ccaudit.options.declaring import Option
from ccaudit.options.reading import VariantOption
from ccaudit.options.running import OfflineOption


class ExportOptions(VariantOption, OfflineOption, total=False):
    overwrite: Annotated[bool, Option(None, "Replace the file if it exists.")]
