"""Makes words.tsv from SocialSent's 250 subreddit lexicons, as Dodge et al. (2021) describe.

Usage: python derive.py FOLDER > words.tsv, where FOLDER holds one TSV file for each subreddit.
"""

import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

MIN_SUBREDDITS = 40
WORDS_A_SIDE = 250
# The paper removed plainly ethnic terms and did not list them. These are the names of groups of people that
# would otherwise be among the 500 words.
REMOVED = ("blacks", "gays", "jews", "muslims", "whites")


def derive(folder: Path) -> str:
    """The words of highest and lowest mean score, highest first."""
    scores = defaultdict(list)
    for file in sorted(folder.glob("*.tsv")):
        for line in file.read_text(encoding="utf-8").splitlines():
            word, score = line.split("\t")[:2]
            scores[word].append(float(score))
    means = [(fmean(each), word) for word, each in scores.items() if len(each) >= MIN_SUBREDDITS]
    ranked = [f"{word}\t{mean:.4f}\n" for mean, word in sorted(means, reverse=True) if word not in REMOVED]
    return "".join(ranked[:WORDS_A_SIDE] + ranked[-WORDS_A_SIDE:])


if __name__ == "__main__":
    sys.stdout.buffer.write(derive(Path(sys.argv[1])).encode())
