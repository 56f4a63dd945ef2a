"""What `--by` and a threshold sweep add to a datasheet: python -m benchmarks.slicing CORPUS"""

import json
import random
import tempfile
from pathlib import Path

import typer

from benchmarks.timing import run
from ccaudit_core.readers.corpus import open_corpus
from ccaudit_core.readers.shards import ReadLog, ReadOptions

VALUES = 100
# A condition on a word has no sweep, so the last pair removes the same documents with and without one.
CONTESTS = {
    f"`--by` with {VALUES} values": ([], ["--by", "dump"]),
    "A sweep": (["--remove-if", "grade = low"], ["--remove-if", "score < 2"]),
}


def _with_fields(corpus: str, path: Path) -> None:
    chance = random.Random(0)
    with path.open("w", encoding="utf-8") as file:
        for shard in open_corpus(corpus, ReadOptions(), 1, True).shards:
            for documents in shard.read(ReadLog()):
                for text, url in zip(documents.text, documents.url, strict=True):
                    score = chance.uniform(0, 5)
                    fields = {"dump": f"dump-{chance.randrange(VALUES)}", "score": score}
                    record = {"text": text, "url": url, "grade": "low" if score < 2 else "high", **fields}
                    file.write(json.dumps(record) + "\n")


def main(corpus: str) -> None:
    print("| Work | Without (CPU s) | With (CPU s) | Adds |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        _with_fields(corpus, path := Path(folder, "corpus.jsonl"))
        command = ("ccaudit", "datasheet", "--corpus", path, "--out", Path(folder, "out"), "--workers", 1)
        # Untimed, so that neither side pays for compiling.
        run(*command, "--read", "1%")
        for work, sides in CONTESTS.items():
            without, with_it = (run(*command, *options).cpu_seconds for options in sides)
            print(f"| {work} | {without:.1f} | {with_it:.1f} | {with_it / without - 1:.0%} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
