"""Values as Parquet's columns, which have one type each.

Arrow's own conversion would turn `true` into 1.0 beside a number, and names no field when it fails.
"""

from collections.abc import Sequence
from datetime import datetime
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from ccaudit_audit.export.values import Changes, FieldPath, Unfit, stored_row
from ccaudit_core.readers.records import Record

AS_JSON = "End --out in .jsonl.gz, which needs no one type for a field."
MAX_DEPTH = 40
"""Arrow reads 100 levels of a Parquet schema, and a list takes two."""
_REFUSALS = (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError, OverflowError, TypeError)
_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)
# The types of one kind can share a column, where every value stays the same.
_KINDS = {
    "a number": (types.is_integer, types.is_floating),
    "text": (types.is_string, types.is_large_string, types.is_string_view),
    "bytes": (types.is_binary, types.is_large_binary, types.is_binary_view, types.is_fixed_size_binary),
    "true or false": (types.is_boolean,),
    "a decimal": (types.is_decimal,),
    "a date": (types.is_date,),
    "a time of day": (types.is_time,),
    "a duration": (types.is_duration,),
    "an object": (types.is_struct,),
    "a list": (types.is_list, types.is_large_list, types.is_fixed_size_list),
}


def table_of(records: Sequence[Record], changes: Changes, declared: pa.Schema | None) -> pa.Table:
    """Records of one file. Columns that are `declared`, or that Parquet or Arrow held, keep their types."""
    stored = pa.table({}) if declared is None else pa.Table.from_pylist(records, declared)
    if rows := [row for record in records if (row := stored_row(record)) is not None]:
        stored = pa.Table.from_batches(rows).combine_chunks()
    fields, arrays = [], []
    for name in _names(records):
        if name in stored.column_names:
            fields.append(stored.field(name))
            arrays.append(stored[name])
        else:
            arrays.append(_array([record.get(name) for record in records], (name,), changes))
            fields.append(pa.field(changes.sound_text(name, (name,)), arrays[-1].type))
    return pa.Table.from_arrays(arrays, schema=pa.schema(fields, stored.schema.metadata))


def _names(records: Sequence[Any]) -> list[Any]:
    return list(dict.fromkeys(name for record in records if record for name in record))


def _array(values: list[Any], path: FieldPath, changes: Changes, depth: int = 0) -> pa.Array:
    if depth > MAX_DEPTH:
        raise Unfit(path, f"nests deeper than {MAX_DEPTH} levels", "End --out in .jsonl.gz.")
    classes = set(map(type, values)) - {type(None)}
    if any(issubclass(each, np.generic | np.ndarray) for each in classes):
        values = [each.tolist() if isinstance(each, np.generic | np.ndarray) else each for each in values]
        classes = set(map(type, values)) - {type(None)}
    if classes == {dict}:
        changes.note(path, "empty object", "null", values.count({}))  # Parquet has no such thing.
        if not (names := _names(values)):
            return pa.nulls(len(values))
        columns = {name: [each.get(name) if each else None for each in values] for name in names}
        members = [_array(column, (*path, str(name)), changes, depth + 1) for name, column in columns.items()]
        changes.note(path, "key", "text", sum(not isinstance(name, str) for name in names))
        names = [changes.sound_text(str(name), path) for name in names]
        return pa.StructArray.from_arrays(members, names, mask=pa.array([not each for each in values]))
    if classes and classes <= {list, tuple}:
        items = _array([item for each in values for item in each or ()], path, changes, depth + 1)
        return _lists(items, [None if each is None else len(each) for each in values])
    if classes == {int, float}:
        changes.note(path, "whole number", "a float", sum(type(each) is int for each in values))
    elif len(classes) > 1 or datetime in classes:
        first, *others = dict.fromkeys(_kind_of_value(each) for each in values if each is not None)
        if others:
            raise Unfit(path, f"holds {others[0]} where it held {first} before", AS_JSON)
    return _scalars(values, classes, path, changes)


def _kind_of_value(value: Any) -> str:
    if isinstance(value, dict | list | tuple):
        return "an object" if isinstance(value, dict) else "a list"
    if isinstance(value, datetime):
        return f"a date and time {'with' if value.tzinfo else 'without'} a time zone"
    names = {int: "a number", float: "a number", str: "text", bool: "true or false", bytes: "bytes"}
    return names.get(type(value), f"a {type(value).__name__}")


def _scalars(values: list[Any], classes: set[type], path: FieldPath, changes: Changes) -> pa.Array:
    is_unsigned = classes == {int} and max(filter(None, values), default=0) >= 2**63
    try:
        return pa.array(values, pa.uint64() if is_unsigned else None)
    except UnicodeEncodeError:
        return pa.array([each and changes.sound_text(each, path) for each in values], pa.string())
    except _REFUSALS:
        if int in classes:
            raise _inexact(path) from None
        raise Unfit(path, f"holds a {classes.pop().__name__} that Parquet cannot", "Make it text.") from None


def _inexact(path: FieldPath) -> Unfit:
    return Unfit(path, "holds a value that no column type holds exactly along with its others", AS_JSON)


def _lists(items: pa.Array, lengths: Sequence[int | None], kind: pa.DataType | None = None) -> pa.Array:
    offsets = pa.array(accumulate((length or 0 for length in lengths), initial=0), pa.int32())
    is_null = pa.array([length is None for length in lengths], pa.bool_())
    return pa.ListArray.from_arrays(offsets, items, kind, mask=is_null)


def _decoded(kind: pa.DataType) -> pa.DataType:
    return kind.value_type if types.is_dictionary(kind) else kind


def _kind(kind: pa.DataType) -> str:
    if types.is_timestamp(kind := _decoded(kind)):
        return f"a date and time in {kind.tz or 'no time zone'}"
    return next((name for name, tests in _KINDS.items() if any(test(kind) for test in tests)), str(kind))


def common_fields(earlier: Sequence[pa.Field], later: Sequence[pa.Field]) -> list[pa.Field]:
    """Fields that can hold both. Where none can, the earlier stands, and `conformed` finds the record."""
    ours, theirs = ({field.name: field for field in fields} for fields in (earlier, later))
    common = {name: field.with_nullable(True) for name, field in (ours | theirs).items()}
    for name in ours.keys() & theirs.keys():
        one, other = ours[name], theirs[name]
        kind = _common_type(one.type, other.type)
        common[name] = one.with_type(kind).with_nullable(one.nullable or other.nullable)
    return list(common.values())


def _common_type(earlier: pa.DataType, later: pa.DataType) -> pa.DataType:
    if types.is_null(earlier):
        return later
    if earlier == later or _kind(earlier) != _kind(later):
        return earlier
    if types.is_struct(earlier):
        return pa.struct(common_fields(earlier.fields, later.fields))
    if isinstance(earlier, _LISTS):
        return pa.list_(_common_type(earlier.value_type, later.value_type))
    both = [_decoded(earlier), _decoded(later)]
    if pa.uint64() in both and all(map(types.is_integer, both)):
        return pa.uint64()
    if _kind(earlier) == "a number" and any(map(types.is_floating, both)):
        return pa.float64()
    try:
        schemas = [pa.schema({"": each}) for each in both]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except _REFUSALS:
        return earlier


def conformed(table: pa.Table, changes: Changes, schema: pa.Schema) -> pa.Table:
    """The table with the columns and types of the whole copy."""
    columns = {name: table[name].combine_chunks() for name in table.column_names}
    return pa.Table.from_arrays(_members(columns, len(table), schema, (), changes), schema=schema)


def _members(
    held: dict[str, pa.Array], rows: int, fields: Sequence[pa.Field], path: FieldPath, changes: Changes
) -> list[pa.Array]:
    return [
        _conformed(held.get(field.name, pa.nulls(rows)), field.type, (*path, field.name), changes)
        for field in fields
    ]


def _conformed(array: pa.Array, kind: pa.DataType, path: FieldPath, changes: Changes) -> pa.Array:
    if array.type == kind:
        return array
    if array.null_count == len(array):
        return pa.nulls(len(array), kind)
    if _kind(array.type) != _kind(kind):
        raise Unfit(path, f"holds {_kind(array.type)} where it held {_kind(kind)} before", AS_JSON)
    if types.is_struct(kind):
        held = dict(zip(array.type.names, array.flatten(), strict=True))
        members = _members(held, len(array), kind.fields, path, changes)
        return pa.StructArray.from_arrays(members, fields=kind.fields, mask=array.is_null())
    if isinstance(kind, _LISTS):
        items = _conformed(array.flatten(), kind.value_type, path, changes)
        return _lists(items, pc.list_value_length(array).to_pylist(), kind)
    try:
        cast = array.cast(kind)
    except _REFUSALS:
        raise _inexact(path) from None
    is_now_float = types.is_integer(array.type) and types.is_floating(kind)
    was, now = ("whole number", "a float") if is_now_float else (str(array.type), str(kind))
    changes.note(path, was, now, len(array) - array.null_count)
    return cast
