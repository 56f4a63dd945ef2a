"""The study file in a corpus folder: every key spelt out, so that `--study` makes the same corpus."""

from collections.abc import Mapping

import yaml

from ccaudit_collect.plan.settings import file_limits
from ccaudit_collect.study.model import Study

STUDY_FILE = "study.yaml"
_HEADING = """\
# The study that made this corpus. `ccaudit collect --study study.yaml --corpus NEW` makes it again, given the
# same --source and --blocklist. A file from `ccaudit new-study` explains each key.
"""
_BY_YEAR = """
# The years, tracks and limits of this corpus. They replace trend.wet_files and corpus.max_wet_files, and a
# run without --years reads only these years. Remove the key to collect the whole study.
"""


def study_text(study: Study, limits: Mapping[int, Mapping[str, int]]) -> str:
    def dumped(keys: object) -> str:
        return yaml.safe_dump(keys, sort_keys=False, allow_unicode=True, width=110)

    text = _HEADING
    if limits and limits != dict.fromkeys(study.crawls, file_limits(study)):
        text += _BY_YEAR + dumped({"wet_files_by_year": {year: dict(each) for year, each in limits.items()}})
    return f"{text}\n{dumped(study.as_json())}"
