"""Where an IP address is: its country by an MMDB file, and its content delivery network."""

import io
import ipaddress
import re
import tomllib
from bisect import bisect_right
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import geoip2.database
import geoip2.errors
import maxminddb
import pytz

from ccaudit_core.errors import InputError
from ccaudit_core.net.resources import ResourceFile

UNRESOLVED = "unresolved"
RECORDS_SEARCHED = 10_000
# The paper sets these against the US, since each has tens of millions of English speakers.
PAPER_COUNTRIES = {"IN": 0.034, "PK": 0.0006, "NG": 0.0003, "PH": 0.001}
"""Documents in C4.en for each one from the US."""

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
# Some databases write "ZZ" or "None" for an unknown country.
_COUNTRY_CODE = re.compile(r"(?!ZZ)[A-Z]{2}")


def country_name(code: str) -> str:
    return str(pytz.country_names.get(code, code)) if code != UNRESOLVED else code


def is_country(code: str) -> bool:
    return code in pytz.country_names


def parse_address(text: str | None) -> Address | None:
    try:
        address = ipaddress.ip_address((text or "").strip(" []"))
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


class CountryDatabase:
    """geoip2 reads MaxMind's layouts, and its own reader, maxminddb, flat ones such as ip-location-db's."""

    def __init__(self, file: ResourceFile) -> None:
        self._file = file
        try:
            reader = maxminddb.open_database(*self._source())
            self._kind = reader.metadata().database_type
            self.built = datetime.fromtimestamp(reader.metadata().build_epoch, UTC).date()
            self._look_up = self._choose_layout(reader)
        except (maxminddb.InvalidDatabaseError, ValueError):
            raise self._refusal("is no MMDB file, or is damaged") from None

    @property
    def is_dbip(self) -> bool:
        """DB-IP's licence asks for a link wherever results are shown."""
        return "dbip" in (self._file.path.name + self._kind).lower().replace("-", "")

    def _source(self) -> tuple[str | io.BytesIO, int]:
        """The quick reader needs a plain local file."""
        if isinstance(self._file.path, Path) and self._file.path.suffix != ".gz":
            return str(self._file.path), maxminddb.MODE_AUTO
        return io.BytesIO(self._file.read_bytes()), maxminddb.MODE_FD

    def _choose_layout(self, reader: maxminddb.Reader) -> Callable[[Address], object]:
        """By what the records hold, since a file's maker may give its type any name."""
        records: Iterable[Any] = (record for _, record in islice(reader, RECORDS_SEARCHED))
        if (record := next(filter(_code_in, records), None)) is None:
            raise self._refusal(f"is a {self._kind} database, in which we find no countries")
        for layout in ("Country", "City", "Enterprise"):
            if layout in self._kind and isinstance(record.get("country"), dict):
                source, mode = self._source()
                record_of = getattr(geoip2.database.Reader(source, mode=mode), layout.lower())
                return lambda address: record_of(address).country.iso_code
        return lambda address: _code_in(reader.get(address))

    def _refusal(self, why: str) -> InputError:
        return InputError(f"{self._file.path} {why}. Give --geoip a Country or City .mmdb file.")

    def country_of(self, address: Address | None) -> str:
        try:
            code = self._look_up(address) if address else None
        except (geoip2.errors.AddressNotFoundError, ValueError):  # The second: IPv6 in a file of IPv4.
            return UNRESOLVED
        except maxminddb.InvalidDatabaseError:
            raise self._refusal("is damaged") from None
        return code if isinstance(code, str) and _COUNTRY_CODE.fullmatch(code) else UNRESOLVED


def _code_in(record: Any) -> str | None:
    """Never `registered_country`, which is where the network's owner has its office."""
    for key in ("country", "country_code", "iso_code") if isinstance(record, dict) else ():
        code = record[key].get("iso_code") if isinstance(record.get(key), dict) else record.get(key)
        if isinstance(code, str) and len(code) == 2:
            return code.upper()
    return None


@cache
def open_database(file: ResourceFile) -> CountryDatabase:
    return CountryDatabase(file)


@cache
def cdn_ranges() -> list[tuple[int, int, int, str]]:
    """IP version, first address, last address and name, in order."""
    listed = tomllib.loads(Path(__file__).with_name("cdn_ranges.toml").read_text("utf-8"))
    networks = [(ipaddress.ip_network(text), name) for name, texts in listed.items() for text in texts]
    return sorted((network.version, int(network[0]), int(network[-1]), name) for network, name in networks)


def cdn_of(address: Address | None) -> str:
    """Empty for an address in none of the listed networks."""
    if address is None:
        return ""
    ranges, number = cdn_ranges(), int(address)
    version, first, last, name = ranges[bisect_right(ranges, (address.version, number + 1)) - 1]
    return name if version == address.version and first <= number <= last else ""
