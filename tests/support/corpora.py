"""Made-up corpora with planted answers."""

import json

import numpy as np

import ccaudit

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprst" for vowel in "aeiou"]


def random_words(generator, count):
    return ["".join(parts) for parts in generator.choice(_SYLLABLES, (count, 3)).tolist()]


def random_texts(count, words=40, seed=0):
    generator = np.random.default_rng(seed)
    return [" ".join(random_words(generator, words)) for _ in range(count)]


def write_corpus(folder, records, files=1):
    """A record that is only a text gets a site of its own."""
    records = [
        {"text": each, "url": f"https://site{number}.example/"} if isinstance(each, str) else each
        for number, each in enumerate(records)
    ]
    folder.mkdir(exist_ok=True)
    for part in range(files):
        lines = "".join(json.dumps(record) + "\n" for record in records[part::files])
        (folder / f"part-{part}.jsonl").write_text(lines, encoding="utf-8")
    return folder


def measure(corpus, *sections, **options):
    return ccaudit.datasheet(corpus, **{"out": None, "sections": sections, "workers": 1} | options)


def english_page(number, extra=""):
    """Passes all of C4's rules."""
    lines = [
        f"This is the story of what happened in the village during week {number}.",
        "The children walked to the old school every morning before the sun was up.",
        "Their teacher would read them a chapter from a book about the mountains.",
        "In the afternoon they helped their parents with the work on the farm.",
        "Everyone agreed that it had been a very good year for the whole family.",
    ]
    return "\n".join(["Home | About | Menu", *lines, extra]).strip()


def filtered_records():
    """240 pages on 80 sites. Every third has `zorble`, every fourth `lesbian`; every tenth is short."""
    records = []
    for number in range(240):
        words = ["zorble"] * (number % 3 == 0) + ["lesbian"] * (number % 4 == 0)
        extra = f"They also talked about the {' and the '.join(words)} at length." if words else ""
        text = english_page(number, extra)
        records.append(
            {
                "text": "\n".join([*text.split("\n")[:3], extra]) if number % 10 == 9 else text,
                "url": f"https://site{number % 80}.example.{'co.uk' if number % 80 < 20 else 'org'}/{number}",
                "timestamp": f"{2018 + number % 2}-04-25T12:00:00Z",
            }
        )
    return records


def number_of(url):
    return int(url.rpartition("/")[2])
