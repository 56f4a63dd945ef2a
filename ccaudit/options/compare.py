"""The options of `compare`."""

from ccaudit.options.filters import FilterOptions
from ccaudit.options.metadata import ByOption
from ccaudit.options.reading import ReadingOptions
from ccaudit.options.running import RunningOptions
from ccaudit.options.sampling import SamplingOptions
from ccaudit.options.sentiment import TermOption
from ccaudit.options.writing import TemplateOption


class CompareOptions(
    ByOption,
    ReadingOptions,
    TermOption,
    FilterOptions,
    TemplateOption,
    SamplingOptions,
    RunningOptions,
):
    pass
