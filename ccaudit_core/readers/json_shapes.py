"""A JSON file that is one object: either a record, or the wrapping around many."""

from ccaudit_core.readers.expected import Expected
from ccaudit_core.readers.fields import plain_name
from ccaudit_core.readers.records import DamagedFile, Fault, Record
from ccaudit_core.readers.texts import is_chat, is_prose

OTHER_LIST = "list of objects beside that of the records, skipped"
# Under such a name, a list holds the file's records, whatever describes them beside it.
WRAPPER_NAMES = (
    *("data", "rows", "records", "items", "results", "examples", "instances", "questions"),
    *("documents", "docs", "pages", "articles", "posts"),
)


def unwrapped(whole: Record, expected: Expected, name: str) -> list[Record]:
    """The records in `{"data": [...]}`, in columns, or under their ids; else the object itself."""
    values = list(whole.values())
    texts = [key for key, value in whole.items() if isinstance(value, str) or is_chat(value)]
    if expected.among(texts) - {"url", "timestamp"}:
        return [whole]
    if key := _key_of_records(whole, expected, name):
        expected.say(f"the records are those under {key!r}")
        for _ in range(sum(map(_holds_records, values)) - 1):
            expected.pass_over(OTHER_LIST)
        return list(whole[key])
    if values and all(isinstance(each, list) and len(each) == len(values[0]) for each in values):
        expected.say("each list is read as a column, with a record for each of its items")
        return [dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(each, dict) and each.keys() == values[0].keys() for each in values):
        if all(map(str.isdecimal, values[0])):  # What pandas writes by default.
            return [{column: cells[row] for column, cells in whole.items()} for row in values[0]]
        return [record if "id" in record else {"id": key, **record} for key, record in whole.items()]
    return [whole]


def _key_of_records(whole: Record, expected: Expected, name: str) -> str | None:
    lists = [key for key, value in whole.items() if _holds_records(value)]
    fitting = [key for key in lists if expected.among(whole[key][0]) - {"url", "timestamp"}]
    usual = [key for key in fitting or lists if plain_name(key) in WRAPPER_NAMES]
    if not (choices := usual or fitting or lists):
        return None
    prose = [key for key, value in whole.items() if is_prose(value)]
    if prose and not (usual or fitting):
        return None
    if len(choices) > 1:
        what = f"the JSON holds several lists of records ({', '.join(choices[:5])})"
        raise DamagedFile(name, Fault(what, "Save the wanted ones as an array, or as JSON Lines."))
    if prose and not usual and expected.is_guess:
        what = f"cannot tell whether the JSON is one document, or holds many under {choices[0]!r}"
        remedy = f"Name the text's own field with --text-field, as {prose[0]} for one document."
        raise DamagedFile(name, Fault(what, remedy))
    return choices[0]


def _holds_records(value: object) -> bool:
    is_list = isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)
    return is_list and not is_chat(value)
