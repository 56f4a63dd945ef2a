"""The options of `probe`."""

from typing import Annotated

from ccaudit.options.declaring import Option
from ccaudit.options.running import OfflineOption
from ccaudit.options.sampling import SeedOption


class ProbeOptions(SeedOption, OfflineOption, total=False):
    sample: Annotated[
        int | None, Option("N", "Questions to ask, rounded up to a multiple of 420. Default: all.", minimum=1)
    ]
    prompt: Annotated[
        str | None,
        Option("FORM", "unifiedqa or plain. Default: unifiedqa if the model's name holds that word."),
    ]
    batch_size: Annotated[int, Option("N", "Questions asked at once.", 32, minimum=1)]
