"""`ccaudit cache`."""

from typing import Unpack

import ccaudit
from ccaudit.options.running import CacheOptions
from ccaudit.parameters import command


@command
def cache(**options: Unpack[CacheOptions]) -> None:
    """Show or free the partial results that runs have stored."""
    print(ccaudit.cache(**options))
