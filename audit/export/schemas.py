"""One Parquet schema for a whole copy, with what other libraries noted in the schemas of its files."""

import io
import json
from collections.abc import Mapping
from functools import reduce
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ccaudit_audit.export.columns import common_fields
from ccaudit_audit.export.values import Changes, Unfit
from ccaudit_core.errors import InputError

_DATASETS, _PANDAS = b"huggingface", b"pandas"
# Spark and Avro trust these over the file's own columns, and would not see any that the copy adds.
_WHOLE_SCHEMAS = (b"org.apache.spark.sql.parquet.row.metadata", b"parquet.avro.schema")


def common_schema(schemas: Mapping[str, pa.Schema], changes: Changes) -> pa.Schema:
    """`schemas` has each by the place of a record that it describes, in the corpus's order."""
    for place, schema in schemas.items():
        _require_writable(schema, place)
    _require_same_classes(schemas)
    common = pa.schema(reduce(common_fields, map(list, schemas.values())))
    noted: dict[bytes, list[bytes]] = {}
    for schema in schemas.values():
        for key, value in (schema.metadata or {}).items():
            noted.setdefault(key, []).append(value)
    metadata = {}
    for key, values in noted.items():
        if key == _DATASETS:
            metadata[key] = _for_datasets(values)
        elif key == _PANDAS:
            metadata[key] = _for_pandas(list(schemas.values()), common)
        elif len(set(values)) > 1 or (key in _WHOLE_SCHEMAS and not _names_all(values[0], common)):
            name = key.decode(errors="replace")
            changes[f"schema metadata {name!r} that is not true of the whole copy, left out"] += 1
        else:
            metadata[key] = values[0]
    return common.with_metadata(metadata)


def _require_writable(schema: pa.Schema, place: str) -> None:
    for field in schema:
        try:
            pq.ParquetWriter(io.BytesIO(), pa.schema([field])).close()
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
            why = f"is of a type that Parquet lacks, {field.type}"
            raise Unfit((field.name,), why, "End --out in .jsonl.gz.").at(place) from None


def _features(noted: bytes) -> dict[str, Any]:
    return dict(json.loads(noted).get("info", {}).get("features") or {})


def classes_in(schema: pa.Schema) -> dict[str, Any]:
    """By column, what `datasets` says of those whose numbers stand for the names of classes."""
    features = _features((schema.metadata or {}).get(_DATASETS, b"{}"))
    return {name: feature for name, feature in features.items() if '"ClassLabel"' in json.dumps(feature)}


def _require_same_classes(schemas: Mapping[str, pa.Schema]) -> None:
    first: dict[str, tuple[str, Any]] = {}
    for place, schema in schemas.items():
        classes = classes_in(schema)
        for name in schema.names:
            earlier, meaning = first.setdefault(name, (place, classes.get(name)))
            if meaning != classes.get(name):
                raise InputError(
                    f"{place}: the numbers in {name!r} do not stand for the same classes as in {earlier}. "
                    "Export these files apart, naming them with --corpus."
                )


def _for_datasets(values: list[bytes]) -> bytes:
    """`datasets` passes over a feature whose column has come to have another type."""
    if len(set(values)) == 1:
        return values[0]
    features = {name: feature for value in values for name, feature in _features(value).items()}
    return json.dumps({"info": {"features": features}}).encode()


def _for_pandas(schemas: list[pa.Schema], common: pa.Schema) -> bytes:
    """pandas takes a column's note on trust, so one stays only where the column's type does."""
    described = [schema for schema in schemas if schema.pandas_metadata]
    columns: dict[str, Any] = {}
    for schema in described:
        for column in schema.pandas_metadata["columns"]:
            name = column.get("field_name", column["name"])
            keeps_type = name in schema.names and schema.field(name).type == common.field(name).type
            allows_null = str(column["numpy_type"]).startswith(("Int", "UInt", "boolean"))
            if keeps_type and (name not in columns or allows_null):
                columns[name] = column
    first = described[0].pandas_metadata
    index = []
    for each in first["index_columns"]:
        if not all(each in (schema.pandas_metadata or {}).get("index_columns", ()) for schema in schemas):
            continue
        # A dict is a range of numbers. Our reader has made a column of one that has a name.
        if isinstance(each, dict) and (name := each["name"]) in common.names and name not in columns:
            columns[name] = {"name": name, "field_name": name, "pandas_type": "int64", "numpy_type": "int64"}
            index.append(name)
        elif isinstance(each, dict) or each in columns:
            index.append(each)
    return json.dumps(first | {"columns": list(columns.values()), "index_columns": index}).encode()


def _names_all(noted: bytes, schema: pa.Schema) -> bool:
    return [field["name"] for field in json.loads(noted)["fields"]] == list(schema.names)
