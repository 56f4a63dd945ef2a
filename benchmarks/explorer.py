"""python -m benchmarks.explorer CORPUS: the explorer's answering times and memory, as a Markdown table."""

import re
import resource
import statistics
import sys
import time

import httpx

import ccaudit

TRIES = 3
HEADING = "| Request | Median (s) | Slowest (s) | Most CPU time (s) | Found |\n|---|--:|--:|--:|---|"


def main(corpus: str) -> None:
    start = time.process_time()
    with ccaudit.explore(corpus, sections=["funnel"], workers=1, no_browser=True) as explorer:
        print(f"Datasheet and index: {time.process_time() - start:.0f} s of CPU time.\n")
        client = httpx.Client(base_url=explorer.address, timeout=600, trust_env=False)
        first = client.get("search").text

        def links(pattern: str) -> list[str]:
            return [each.replace("&amp;", "&") for each in re.findall(f'href="({pattern})"', first)[:TRIES]]

        requests = {
            "Every document, with all facets": [f"search?page={page}" for page in (1, 2, 500)],
            "A site": links(r'search\?[^"]*site=[^"]*'),
            "A domain": links(r'search\?[^"]*domain=[^"]*'),
            "A stage": links(r'search\?[^"]*stage=[^"]*'),
            "A document": links(r'document\?[^"]*'),
            "A very common word": [f"search?q={word}" for word in ("the", "and", "of")],
            "A rarer word": [f"search?q={word}" for word in ("garden", "physics", "violin")],
            "A phrase": [f"search?q={words}" for words in ("high school", "climate change", "real estate")],
        }
        print(HEADING)
        for name, addresses in requests.items():
            walls, cpus, pages = [], [], []
            for address in addresses:
                wall, cpu = time.perf_counter(), time.process_time()
                pages.append(client.get(address).raise_for_status().text)
                walls.append(time.perf_counter() - wall)
                cpus.append(time.process_time() - cpu)
            found = "".join(re.findall(r'id="total">([^<]*)', pages[0]))
            print(
                f"| {name} | {statistics.median(walls):.2f} | {max(walls):.2f} | {max(cpus):.2f} | {found} |"
            )
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB.")


if __name__ == "__main__":
    main(sys.argv[1])
