"""A country database is read by what its records hold, whatever its type is called."""

import pytest
from mmdb_writer import MMDBWriter
from netaddr import IPSet

from ccaudit_audit.measures.geography import CountryDatabase, parse_address
from ccaudit_core.errors import InputError
from ccaudit_core.net.resources import user_file


def database(tmp_path, kind, record):
    writer = MMDBWriter(database_type=kind)
    writer.insert_network(IPSet(["192.0.2.0/24"]), {"note": "no country"})
    writer.insert_network(IPSet(["198.51.100.0/24"]), record)
    writer.to_db_file(str(tmp_path / "a.mmdb"))
    return CountryDatabase(user_file(tmp_path / "a.mmdb"))


@pytest.mark.parametrize("kind", ["Own-Country", "Own-City", "own"])
@pytest.mark.parametrize(
    "record",
    [
        {"country_code": "NA"},
        {"country": "na"},
        {"country": "Namibia", "country_code": "NA"},
        {"country": {"iso_code": "NA"}},
    ],
    ids=range(4),
)
def test_flat_and_nested_records(tmp_path, kind, record):
    assert database(tmp_path, kind, record).country_of(parse_address("198.51.100.7")) == "NA"


def test_a_database_that_could_resolve_nothing_is_refused(tmp_path):
    with pytest.raises(InputError, match="no countries"):
        database(tmp_path, "Own-Country", {"land": "Namibia"})
