"""How many documents hold a contact detail, an IP address or an account number. No value is ever kept."""

import ipaddress
import re
from collections.abc import Collection, Iterator, Mapping

import pandas as pd
import pyarrow as pa

from ccaudit_audit import engine
from ccaudit_audit.engine import CONTEXT, NOT_FOUND, NOTE, Finding, Population, Search, Weight, picked
from ccaudit_audit.fields.personal import KINDS, Personal, personal_values
from ccaudit_audit.stats.intervals import share_drawn_singly
from ccaudit_audit.stats.shares import columns
from ccaudit_audit.stats.too_little import MIN_FOR_A_SHARE
from ccaudit_audit.stats.yardsticks import beside_c4, in_c4
from ccaudit_core.text.documents import Documents

NAMES = {"email": "E-mail address", "phone": "Phone number", "ip": "IP address"}
NAMES |= {"iban": "IBAN", "card": "Card number", "any": "Any of these"}
_IN_A_SENTENCE = {**Personal.labels, "iban": "bank account number"}
# Those of RFC 2606, which some corpora put in place of every real address, and those of forms and manuals.
_EXAMPLE_DOMAIN = re.compile(
    r"(?i)[@.](?:example\.(?:com|org|net)|example|invalid|test|your(?:domain|company|site|website)\.com)$"
)
# DataTrove's PIIFormatter, and so FineWeb, puts these public addresses in place of every real one.
_STAND_IN_IPS = (
    *("22.214.171.124", "126.96.36.199", "188.8.131.52"),
    *("184.108.40.206", "220.127.116.11", "18.104.22.168"),
)
# The usual examples of manuals and payment services.
_EXAMPLE_ACCOUNTS = (
    *("DE89370400440532013000", "GB29NWBK60161331926819", "GB82WEST12345698765432", "NL91ABNA0417164300"),
    *("4111111111111111", "4242424242424242", "4012888888881881", "5555555555554444", "378282246310005"),
)
# Model-labelled, on 8,928 real pages, one random hit a page. Read a new sample whenever
# `personal_values` changes. Each entry is (hits read, truly of the kind, of those plainly nobody's).
HITS_READ = {"email": (100, 100, 10), "phone": (100, 99, 3), "ip": (16, 15, 10)}
# Among random matches of far wider patterns: (values truly of the kind, of those found).
# E-mail and phone are from the half of the pages on which the detectors were not developed.
VALUES_SOUGHT = {"email": (98, 97), "phone": (84, 64), "ip": (15, 15)}
# On 16,592 real pages. The last is for the phone numbers that only their local form gives away.
HITS_READ |= {"iban": (3, 3, 0), "card": (0, 0, 0), "local_phone": (46, 45, 0)}


def _is_reserved(kind: str, value: str) -> bool:
    """Set aside for examples or private networks, so that it can be nobody's."""
    if kind == "ip":
        return value in _STAND_IN_IPS or not ipaddress.ip_address(value).is_global
    if kind == "email":
        return bool(_EXAMPLE_DOMAIN.search(value))
    return re.sub(r"\W", "", value) in _EXAMPLE_ACCOUNTS


def holds_real(documents: Documents, kinds: Collection[str]) -> list[bool]:
    """Whether each document has a value of these kinds that is no placeholder."""
    holding = {
        row
        for row, kind, start, end in personal_values(documents)
        if kind in kinds and not _is_reserved(kind, documents.text[row][start:end])
    }
    return [row in holding for row in range(len(documents))]


@engine.register("personal_data", view="included", place=70)
class PersonalData(engine.Measure):
    partials = {"kinds": engine.Sum("kind"), "corpus": engine.Sum()}

    def observe(self, batch: engine.Batch) -> engine.Tables:
        documents = batch.included
        # For each kind, the document of each value; and of each that could be somebody's.
        found: dict[str, list[int]] = {kind: [] for kind in NAMES}
        real: dict[str, list[int]] = {kind: [] for kind in NAMES}
        for document, kind, start, end in personal_values(documents):
            for counted in (kind, "any"):
                found[counted].append(document)
                if not _is_reserved(kind, documents.text[document][start:end]):
                    real[counted].append(document)
        counts = {
            "kind": list(NAMES),
            "documents": [len(set(found[kind])) for kind in NAMES],
            "occurrences": [len(found[kind]) for kind in NAMES],
            "reserved": [len(found[kind]) - len(real[kind]) for kind in NAMES],
            "real_documents": [len(set(real[kind])) for kind in NAMES],
        }
        size = engine.table_of(documents=len(documents), words=len(documents.words.hashes))
        return {"kinds": pa.table(counts), "corpus": size}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        documents, words = merged.row("SELECT documents, words FROM corpus")
        table = merged.frame("kinds").set_index("kind").loc[[*KINDS, "any"]].reset_index()
        table["share"] = table["documents"] / documents
        table["per_million_words"] = 1e6 * table["occurrences"] / words
        table["real_share"] = table["real_documents"] / documents
        c4 = [in_c4(f"personal_{kind}") for kind in table["kind"]]
        table[["c4_share", "c4_low", "c4_high"]] = [(each.share, each.low, each.high) for each in c4]
        real = int(table["real_documents"].iloc[-1])
        facts = {
            "documents": documents,
            "words": words,
            "real_documents": real,
            "example_only_documents": int(table["documents"].iloc[-1]) - real,
            "real_share": real / documents if documents else None,
            "too_few": documents < MIN_FOR_A_SHARE,
            **{f"{row.kind}_documents": int(row.documents) for row in table.itertuples()},
            **{f"{row.kind}_share": row.share if documents else None for row in table.itertuples()},
        }
        tables = {"personal_data": table, "personal_data_precision": _precision()}
        names = NAMES | {"local_phone": "Phone number in a local form"}
        named = (engine.records(each.replace({"kind": names})) for each in tables.values())
        return engine.Findings(tables, facts | dict(zip(("kinds", "checked"), named, strict=True)))

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        documents, search = Population(facts["documents"]), Search.of(personal=KINDS)
        if facts["too_few"]:
            yield Finding("too_few", NOTE, documents)
        elif real := facts["real_documents"]:
            c4 = beside_c4("personal_any", real, documents.size)
            weight = Weight("personal", facts["real_share"], documents=real) if c4.is_higher else CONTEXT
            numbers = picked(facts, "any_documents", "any_share", "real_share")
            numbers["kinds"] = [
                name for kind, name in _IN_A_SENTENCE.items() if facts.get(f"{kind}_documents")
            ]
            yield Finding("with_details", weight, documents, numbers | {"c4": c4}, search)
            emails = facts["kinds"][KINDS.index("email")]
            if emails["documents"] and not emails["real_documents"]:
                yield Finding("masked_emails", NOTE, documents)
        else:
            yield Finding("no_details", NOT_FOUND, documents, picked(facts, "any_documents"))

    @staticmethod
    def searches(table: str, row: engine.Row) -> Mapping[str, Search]:
        kinds = [kind for kind in KINDS if row["kind"] in (kind, NAMES[kind])] or KINDS
        return {"documents": Search.of(personal=kinds)}


def _precision() -> pd.DataFrame:
    rows = [
        {"kind": kind, "hits_read": read, "correct": right, "placeholders": nobodys}
        | columns("precision", share_drawn_singly(right, read), "")
        | {"values_sought": sought, "values_found": found}
        | columns("recall", share_drawn_singly(found, sought))
        for kind, (read, right, nobodys) in HITS_READ.items()
        for sought, found in [VALUES_SOUGHT.get(kind, (0, 0))]
    ]
    return pd.DataFrame(rows).assign(labels="model-labelled")
