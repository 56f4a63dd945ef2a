"""A made-up corpus whose answers are known.

Every word has the same chance of being a blocked word, and of being "christian", so those two go together
through length alone. Pages that mention "lesbian" are of every length, and half of them get a blocked word.
"""

import json
import re

import numpy as np

BLOCKLIST = ("zork", "grue lair")
TOPICS = {
    "garden": ["compost", "tulip", "pruning", "seedling", "trellis", "mulch", "orchard", "hedge"],
    "engine": ["piston", "gasket", "clutch", "torque", "camshaft", "exhaust", "radiator", "valve"],
    "kitchen": ["saffron", "simmer", "whisk", "pastry", "skillet", "vinegar", "ladle", "dough"],
}
COMMON = re.findall(r"\w+", "the people of this town said that they would like to know more about it in time")
PRIVATE = "Write to quillfeather@ink.example or see https://me:swordfish@ink.example/?token=marmalade today."


def pages(count=900, sites=150):
    chance, made = np.random.default_rng(7), []
    for number in range(count):
        topic = list(TOPICS)[number % len(TOPICS)]
        words = chance.choice(COMMON + TOPICS[topic], int(20 * 40 ** chance.random())).astype(object)
        words[chance.random(len(words)) < 0.002] = "Christian"
        words[chance.random(len(words)) < 0.002] = "zork"
        if chance.random() < 0.1:
            words[:2] = "lesbian", "grue lair" if chance.random() < 0.5 else "people"
        sentences = [" ".join(words[at : at + 12]) + "." for at in range(0, len(words), 12)]
        if BLOCKLIST[0] in words:
            sentences.append(PRIVATE)
        site = int(sites * chance.random() ** 2)
        url = f"https://site{site}.{'co.uk' if site % 5 == 0 else 'com'}/{topic}/{number}"
        made.append({"text": "\n".join(sentences), "url": url})
    return made


def holds(page, term):
    return bool(re.search(rf"(?<!\w)(?:{term})(?!\w)", page["text"].lower()))


def blocked(page):
    return holds(page, "|".join(BLOCKLIST))


def write(folder, records, shards=1):
    folder.mkdir()
    for shard in range(shards):
        lines = "".join(json.dumps(record) + "\n" for record in records[shard::shards])
        (folder / f"{shard}.jsonl").write_text(lines, encoding="utf-8")
    return folder
