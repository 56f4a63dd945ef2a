"""How main text is extracted. Kept apart so that reading a study file does not load trafilatura."""

from pydantic import BaseModel


class ExtractionSettings(BaseModel, frozen=True, extra="forbid"):
    """Arguments of `trafilatura.extract`."""

    favor_precision: bool = True
    include_tables: bool = False
    include_comments: bool = False
