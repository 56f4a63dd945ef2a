"""Small made-up crawls in Common Crawl's layout, written with warcio, and studies to collect them."""

import gzip
import io
import json
from random import Random
from typing import NamedTuple

import pandas as pd
import yaml
from surt import surt
from warcio import StatusAndHeaders, WARCWriter

from ccaudit_core.ledger import Ledger

_NOUNS = """garden river teacher morning window bicycle letter market kitchen mountain neighbour village
orchard blanket journey library harbour evening painter meadow doctor station basket island"""
_VERBS = "watched described remembered visited painted followed carried admired"
QUICK = {"per_second": 5000, "first_wait_seconds": 0, "attempts": 12}


class Page(NamedTuple):
    url: str
    text: str
    menu: str = ""
    """In the WET text but not in the main text."""
    indexed: bool = True


def prose(seed, term=None, sentences=14):
    """English that passes the gate, with the term in its middle."""
    random = Random(seed)

    def sentence():
        a, b, c, d = random.sample(_NOUNS.split(), 4)
        did, does = random.sample(_VERBS.split(), 2)
        link, place = random.choice(["and", "while", "because"]), random.choice(["with", "near", "of"])
        return f"The {a} {did} that {b} {link} a {c} {does} it {place} our {d}."

    lines = [f"{sentence()} {sentence()}" for _ in range(sentences // 2)]
    if term:
        lines.insert(
            len(lines) // 2, f"Later we had a long talk about {term} and what it means to the family."
        )
    return "\n".join(lines)


def crawl_of(year):
    return f"CC-MAIN-{year}-18"


def wet_path(year, number):
    return f"crawl-data/{crawl_of(year)}/segments/0/wet/part-{number}.warc.wet.gz"


def write_crawl(root, year, files, lines_per_block=3):
    """`files` holds a list of pages for each WET file."""
    index = [line for number, pages in enumerate(files) for line in _write_files(root, year, number, pages)]
    listing = "".join(f"{wet_path(year, number)}\n" for number in range(len(files)))
    for kind, content in (("wet", listing), ("warc", listing.replace(".wet", "").replace("/wet/", "/warc/"))):
        _write(root / f"crawl-data/{crawl_of(year)}/{kind}.paths.gz", gzip.compress(content.encode()))
    write_index(root / f"cc-index/collections/{crawl_of(year)}/indexes", index, lines_per_block)


def write_index(folder, lines, lines_per_block):
    """In two shards."""
    lines, shards, cluster = sorted(lines, key=str.encode), {}, ""
    for number, start in enumerate(range(0, len(lines), lines_per_block), 1):
        block = gzip.compress(
            "".join(f"{line}\n" for line in lines[start : start + lines_per_block]).encode()
        )
        shard = f"cdx-{2 * start // len(lines):05}.gz"
        offset = len(shards.setdefault(shard, b""))
        cluster += f"{lines[start].partition(' {')[0]}\t{shard}\t{offset}\t{len(block)}\t{number}\n"
        shards[shard] += block
    for name, content in (shards | {"cluster.idx": cluster.encode()}).items():
        _write(folder / name, content)


def _write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def _write_files(root, year, number, pages):
    wet, warc = io.BytesIO(), io.BytesIO()
    warc_path = wet_path(year, number).replace(".wet", "").replace("/wet/", "/warc/")
    for position, page in enumerate(pages):
        name, offset = f"{year}-{number}-{position}", warc.tell()
        date = {"WARC-Date": f"{year}-04-{number + 1:02}T10:00:{position:02}Z"}
        published = f"{year - position % 2}-01-05"
        paragraphs = "".join(f"<p>{line}</p>" for line in page.text.split("\n"))
        html = (
            f'<html><head><meta property="article:published_time" content="{published}">'
            f"</head><body><nav><a>{page.menu}</a></nav><article>{paragraphs}</article></body></html>"
        )
        http = StatusAndHeaders("200 OK", [("Content-Type", "text/html; charset=utf-8")], "HTTP/1.1")
        _record(warc, page.url, "response", html, date | {"WARC-Record-ID": f"<urn:response:{name}>"}, http)
        ids = {"WARC-Record-ID": f"<urn:text:{name}>", "WARC-Refers-To": f"<urn:response:{name}>"}
        _record(wet, page.url, "conversion", f"{page.menu}\n{page.text}".strip(), date | ids)
        entry = {
            "url": page.url,
            "filename": warc_path,
            "offset": str(offset),
            "length": str(warc.tell() - offset),
        }
        if page.indexed:
            yield f"{surt(page.url)} {''.join(filter(str.isdigit, date['WARC-Date']))} {json.dumps(entry)}"
    _write(root / wet_path(year, number), wet.getvalue())
    _write(root / warc_path, warc.getvalue())


def _record(stream, url, kind, content, headers, http=None):
    writer, payload = WARCWriter(stream), content.encode()
    writer.write_record(
        writer.create_warc_record(
            url, kind, io.BytesIO(payload), len(payload), warc_headers_dict=headers, http_headers=http
        )
    )


def write_study(path, years, **keys):
    study = {
        "name": "A made-up study",
        "terms": [
            {"name": "adhd"},
            {"name": "autism"},
            {"name": "sadness", "role": "baseline", "group": "baseline"},
        ],
        "crawls": {year: crawl_of(year) for year in years},
        "requests": QUICK,
    }
    path.write_text(yaml.safe_dump(study | keys), encoding="utf-8")
    return path


def table(corpus, name=None):
    """The ledger, or one of its side tables."""
    ledger = Ledger.open(corpus)
    files = ledger.tables[name] if name else ledger.shards
    return pd.concat([pd.read_parquet(corpus / file.stored.path) for file in files], ignore_index=True)


def results(corpus):
    """Every file but the working state and the timings, which is all that two runs must agree on."""
    files = {path.relative_to(corpus).as_posix(): path for path in corpus.rglob("*") if path.is_file()}
    return {
        name: path.read_bytes()
        for name, path in files.items()
        if not name.startswith(".ccaudit") and name != "collection/throughput.csv"
    }
