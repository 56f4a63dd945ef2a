"""Commands share their code, and so its messages. Each command passes on only the advice that it can take."""

import re
from collections.abc import Collection, Mapping

_FLAG = re.compile(r"(?<![\w-])--[a-z]+(?:-[a-z]+)*")
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z-])")
_OR = ", or "


def for_command(message: str, command: str, flags: Mapping[str, Collection[str]]) -> str:
    """Without the remedies that need another command's option. `flags` are those of each command.

    The first sentence says what happened, and stays. So does advice that names the command it is for.
    """
    lacking = set().union(*flags.values()) - set(flags[command])
    names = "|".join(flags)
    names_a_command = re.compile(rf"\bccaudit (?:{names})\b|\b(?:{names}) (?:--|command\b)")

    def can_be_followed(advice: str) -> bool:
        return lacking.isdisjoint(_FLAG.findall(advice)) or bool(names_a_command.search(advice))

    sentences = _SENTENCE_END.split(message)
    kept = sentences[:1]
    for sentence in sentences[1:]:
        if can_be_followed(sentence):
            kept.append(sentence)
        elif rest := _OR.join(filter(can_be_followed, sentence.removesuffix(".").split(_OR))):
            kept.append(f"{rest[0].upper()}{rest[1:]}.")
    return " ".join(kept)
