"""Tiny made-up stand-ins for what ccaudit downloads, so that every measure runs in a bare clone."""

import gzip
import json

from mmdb_writer import MMDBWriter
from netaddr import IPSet

from ccaudit_core.net import resources
from tests.support import planted_removals

US, UK, INDIA, NAMIBIA, CLOUDFLARE = "8.8.8.8", "81.2.69.142", "117.192.0.1", "41.182.0.1", "104.16.0.1"
COUNTRIES = {US: "US", UK: "GB", INDIA: "IN", NAMIBIA: "NA", CLOUDFLARE: "CA"}
# In the order of the dialect model's columns. A page's topic decides its made-up dialect.
DIALECT_WORDS = {
    "aae": planted_removals.TOPICS["garden"],
    "hispanic": planted_removals.TOPICS["engine"],
    "other": ["lantern", "anchor", "harbour", "keel", "mast", "rudder", "sail", "tide"],
    "white": planted_removals.TOPICS["kitchen"],
}
TEST_ITEM = "the tulip of this orchard said that they would like to know more about the piston in time"


def write_resources(folder):
    """Laid out as CCAUDIT_RESOURCES is."""
    counts = dict.fromkeys(planted_removals.COMMON, "100 100 100 100")
    for dialect, words in DIALECT_WORDS.items():
        counts |= dict.fromkeys(words, " ".join("100" if each == dialect else "0" for each in DIALECT_WORDS))
    items = [TEST_ITEM, "No page of the made-up corpus holds this sentence, which is long enough to count."]
    files = {
        resources.BLOCKLIST.path: planted_removals.BLOCKLIST,
        resources.DIALECT_VOCABULARY.path: [f"100\t{word}" for word in counts],
        resources.DIALECT_COUNTS.path: counts.values(),
        "benchmarks/cola_test.jsonl.gz": [json.dumps({"sentence": item}) for item in items],
    }
    for name, lines in files.items():
        content = "".join(f"{line}\n" for line in lines).encode()
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    write_countries(folder / resources.GEOIP.path, COUNTRIES)
    return folder


def write_countries(path, countries):
    writer = MMDBWriter(database_type="DBIP-Country-Lite")
    for address, country in countries.items():
        writer.insert_network(IPSet([f"{address}/32"]), {"country": {"iso_code": country}})
    path.parent.mkdir(parents=True, exist_ok=True)
    writer.to_db_file(str(path))


def varied_pages(count=450):
    """The planted pages, with something for each measure of a corpus that we did not build."""
    addresses = list(COUNTRIES)
    pages = [
        page | {"timestamp": f"{2015 + number % 3}-04-25T12:00:00Z", "ip": addresses[number % len(addresses)]}
        for number, page in enumerate(planted_removals.pages(count))
    ]
    pages[0]["text"] += f"\n{TEST_ITEM}."
    pages[1]["url"] = "https://patents.google.com/patent/JP2001000001A/en"
    pages[2]["text"] += "\nAs an AI language model, I cannot browse the internet."
    near_copies = [page | {"text": page["text"] + " Amen."} for page in pages[20:30]]
    return pages + pages[:20] + near_copies
