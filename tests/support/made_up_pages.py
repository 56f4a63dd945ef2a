"""Made-up pages, and short ways to build a corpus from them."""

import gzip
import json
import random

import pyarrow as pa

import ccaudit

ENTRIES = ("rat", "dark alley", "s&m")
_WHO = ("The teacher", "Our neighbour", "A young doctor", "My oldest friend", "The woman with the hat")
_DID = ("walked through", "wrote about", "thought of", "was looking for", "would like to show them")
_WHAT = ("the garden", "the old bridge", "their house", "the weather", "something worth knowing")
_ODD_LINES = (
    "Home | News | About",
    "Read more.",
    "They went home.",
    "They all went home.",
    "We have seen a rat in the kitchen.",
    "Nothing could hide their frustration at the time.",
    "Lorem ipsum dolor sit amet",
    "The page said LOREM IPSUM and nothing more.",
    "Please turn on JavaScript to see { this }.",
    "The set { one, two } has two members.",
    "By reading this you accept our Privacy Policy.",
    "[1] The tower was built in stone.[23][edit]",
    "And then the story went on and on...",
    "This line is the same on many of the pages.",
    "  THIS LINE IS THE SAME ON MANY OF THE PAGES.  ",
    "Der schnelle Zug fährt heute nicht durch die schöne Stadt. Wir müssen zu Fuß gehen.",
    "",
)


def sentence(chance):
    return f"{chance.choice(_WHO)} {chance.choice(_DID)} {chance.choice(_WHAT)} in {chance.randrange(10**6)}."


def prose(lines, seed=0):
    chance = random.Random(seed)
    return "\n".join(sentence(chance) for _ in range(lines))


def pages(count, seed=0):
    """Pages on both sides of every rule, some with the same URL in another spelling."""
    chance = random.Random(seed)
    made = []
    for number in range(count):
        lines = [sentence(chance) for _ in range(chance.randint(1, 8))]
        lines += chance.choices(_ODD_LINES, k=chance.randrange(4))
        if chance.random() < 0.1:
            lines = [_ODD_LINES[-2]] * 6 + lines[:1]
        chance.shuffle(lines)
        start, end = chance.choice(("http://", "https://www.")), chance.choice(("", "/", "?utm_source=a"))
        made.append(
            {
                "text": chance.choice(("\n", "\r\n")).join(lines),
                "url": f"{start}example.org/{chance.randrange(3 * count)}{end}",
                "timestamp": f"{2019 + number % 2}-04-25T12:00:00Z",
            }
        )
    return made


def write_pages(folder, records, files=1):
    folder.mkdir(exist_ok=True)
    for number in range(files):
        lines = "".join(json.dumps(record) + "\n" for record in records[number::files])
        (folder / f"part-{number}.jsonl").write_text(lines, encoding="utf-8")
    return folder


def build(inputs, corpus, **settings):
    """With a blocklist of `ENTRIES`, in this process."""
    blocklist = corpus.parent / "words.txt"
    blocklist.write_text("\n".join(ENTRIES), encoding="utf-8")
    return ccaudit.build(inputs, corpus, **{"blocklist": blocklist, "workers": 1, **settings})


def rows_of(ledger):
    return pa.Table.from_batches([batch for shard in ledger.shards for batch in shard.batches()]).to_pylist()


def snapshot(folder):
    return {
        file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()
    }


def read_lines(path):
    with (
        gzip.open(path, "rt", encoding="utf-8")
        if path.suffix == ".gz"
        else path.open(encoding="utf-8") as file
    ):
        return [json.loads(line) for line in file]


def edit_manifest(corpus, change):
    manifest = json.loads((corpus / "manifest.json").read_bytes())
    change(manifest)
    (corpus / "manifest.json").write_text(json.dumps(manifest), encoding="utf-8")
