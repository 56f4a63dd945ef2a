"""Pages are judged by their hosts' robots.txt files. All answers here are made up, unless they are shared."""

import gzip
import json
import random
import re
from collections import Counter

import pytest
from protego import Protego

import ccaudit
from ccaudit_audit.fields.opted_out import AGENTS, Rules
from ccaudit_audit.sources import robots
from ccaudit_core.errors import CcauditError, InputError
from tests.support.corpora import english_page, measure, write_corpus
from tests.support.file_server import Reply, serving
from tests.support.outputs import finding_of, listed, sentences

OPEN, CLOSED = "User-agent: *\nDisallow: /admin\n", "User-agent: *\nDisallow: /\n"
NO_GPTBOT = "User-agent: GPTBot\nDisallow: /\n"
NO_TRAINING = "User-agent: *\nContent-Signal: search=yes, ai-train=no\nAllow: /\n"


def response(url, status=200, body="", date="2026-04-15", headers=""):
    url = url if "/" in url else f"https://{url}/robots.txt"
    block = f"HTTP/1.1 {status} X\r\n{headers}\r\n".encode() + (
        body.encode() if isinstance(body, str) else body
    )
    head = f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\nWARC-Date: {date}T00:00:00Z\r\n"
    return gzip.compress(f"{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n")


def redirect(url, target):
    return response(url, 301, headers=f"location: {target}\r\n")


def write(path, *contents):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"".join(each.encode() if isinstance(each, str) else each for each in contents))
    return path


def kinds_of(urls, files, folder, **options):
    corpus = write_corpus(folder / "pages", [{"text": "A page.", "url": url} for url in urls])
    copy = folder / "copy.jsonl"
    ccaudit.export(corpus, copy, robots=files, add="opt_out", overwrite=True, workers=1, **options)
    return {each["url"]: each["opt_out"] for each in map(json.loads, copy.read_text().splitlines())}


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        (OPEN, "no"),
        (CLOSED, "general"),
        (CLOSED + NO_GPTBOT, "named"),
        (CLOSED + "User-agent: GPTBot\nAllow: /", "general"),
        ("User-agent: Applebot\nDisallow: /", "no"),
        ("User-agent: Google\nUser-agent: GPT\nUser-agent: bot\nDisallow: /", "no"),
        ("User-agent: OAI-SearchBot\nUser-agent: ChatGPT-User\nDisallow: /", "no"),
        ("User-agent: Applebot\nAllow: /\nUser-agent: Applebot-Extended\nDisallow: /", "named"),
        ("user-agent : ccbot/2.0 (+https://commoncrawl.org)\ndisallow: /blog", "named"),
        ("User-agent: Foo, ClaudeBot\nDisallow: /*?page=", "named"),
        ("User-agent: GPTBot\nDisallow: /\nAllow: /blog/", "no"),
        ("User-agent: GPTBot\nDisallow: /blog\nAllow: /blog", "no"),
        ("User-agent: GPTBot\nDisallow:\nUser-agent: Other\nDisallow: /", "no"),
        (NO_TRAINING, "signal"),
        (NO_TRAINING + "User-agent: *\nContent-Signal: ai-train=yes", "signal"),
        (NO_TRAINING + "Content-Signal: /blog/ ai-train=yes", "no"),
        ("Content-Signal: AI-Train = No", "signal"),
        ("User-agent: *\nContent-Signal: ai-train=yes, ai-input=no", "no"),
        ("User-agent: *\nContent-Signal: /shop/ ai-train=no", "no"),
        ("User-agent: *\nContent-Signal: /blog/ search=yes, ai-train=no", "signal"),
        ("User-agent: Other\nContent-Signal: ai-train=no", "no"),
        ("User-agent: CCBot\nUser-agent: Other\nContent-Signal: ai-train=no", "signal"),
    ],
)
def test_a_file_gives_its_outcome(text, outcome):
    assert Rules(text, AGENTS).judge("http://host/blog/1?page=2", None).outcome == outcome


def test_rules_are_those_of_the_plain_definition():
    """RFC 9309: an agent's own groups or else those of `*`; the longest rule; `Allow` in a tie."""
    draw, agents = random.Random(0), ("Applebot-Extended", "AI2Bot", "Ai2Bot-Dolma")
    names, paths = [*agents, "Applebot", "*"], ["/", "/a", "/a/b", "/b"]
    for _ in range(300):
        groups = [
            (
                draw.sample(names, draw.randint(1, 2)),
                [(draw.choice(paths), draw.random() < 0.4) for _ in "12"],
            )
            for _ in range(draw.randint(1, 3))
        ]
        lines = []
        for own, rules in groups:
            lines += [f"User-agent: {name}" for name in own]
            lines += [f"{'Allow' if allows else 'Disallow'}: {path}" for path, allows in rules]
        page, barred = draw.choice(paths), set()
        for agent in agents:
            name = agent if any(agent in own for own, _ in groups) else "*"
            rules = [
                rule for own, rules in groups if name in own for rule in rules if page.startswith(rule[0])
            ]
            if rules and not max(rules)[1]:
                barred.add(agent)
        assert set(Rules("\n".join(lines), agents).judge(f"http://host{page}", None).barred) - {"*"} == barred


def test_real_files_are_read_as_protego_reads_them(shared):
    verdicts = Counter()
    for file in sorted((shared / "robots" / "sites").iterdir())[::3]:
        lines = robots._lines(file.read_bytes())
        ours, theirs = Rules("\n".join(lines), ("CCBot",)), Protego.parse("\n".join(lines))
        for path in ["/", *re.findall(r"(?im)^(?:dis)?allow: *(/\S*)", "\n".join(lines))[:20]]:
            verdicts[is_open := theirs.can_fetch(f"http://host{path}", "CCBot")] += 1
            assert ours.judge(f"http://host{path}", None).outcome.startswith("no") == is_open, (
                file.name,
                path,
            )
    assert min(verdicts[True], verdicts[False]) > 100


def test_answers_of_every_kind(tmp_path):
    warc = write(
        tmp_path / "segments" / "1" / "robotstxt" / "a.warc.gz",
        response("named.org", body="\ufeff" + NO_GPTBOT.replace("\n", " # Why\r")),
        response("packed.org", body=gzip.compress(CLOSED.encode()), headers="Content-Encoding: gzip\r\n"),
        response("page.org", body="<html><script>navigator.userAgent</script>"),
        *(response(f"s{status}.org", status, CLOSED) for status in (403, 404, 429, 503)),
        redirect("http://moved.org/robots.txt", "https://MOVED.org:443/robots.txt"),
        redirect("moved.org", "/files/rules?v=1"),
        response("https://moved.org/files/rules?v=1", body=NO_TRAINING),
        redirect("loop.org", "/robots.txt"),
        redirect("lost.org", "https://elsewhere.org/robots.txt"),
        redirect("broken.org", "http://["),
        response("changed.org", body=CLOSED, date="2026-02-01"),
        response("changed.org", 500, date="2026-03-01"),
        response("changed.org", body=OPEN, date="2026-01-01"),
        response("http://schemes.org/robots.txt", body=CLOSED),
        response("schemes.org", body=OPEN),
        response("xn--bcher-kva.de", body=CLOSED),
    )
    expected = {
        "https://named.org/a": "named",
        "http://NAMED.org:80": "named",
        "named.org?a": "named",
        "https://www.named.org/": "unknown",
        "https://named.org:8443/": "unknown",
        "https://packed.org//[": "general",
        "https://page.org/": "no",
        "https://s403.org/": "no",
        "https://s404.org/": "no",
        "https://s429.org/": "unknown",
        "https://s503.org/": "unknown",
        "http://moved.org/": "signal",
        "https://loop.org/": "unknown",
        "https://lost.org/": "unknown",
        "https://broken.org/": "unknown",
        "https://changed.org/": "general",
        "http://schemes.org/": "general",
        "https://schemes.org/": "no",
        "https://bücher.de/": "general",
        "": "unknown",
    }
    for files in (warc, tmp_path / "segments", f"{tmp_path}/segments/*/robotstxt/*.gz"):
        assert kinds_of(expected, files, tmp_path) == expected
    assert kinds_of(["named.org"], warc, tmp_path, agents="CCBot") == {"named.org": "no"}
    newer = write(tmp_path / "own" / "changed.org", OPEN)
    assert kinds_of(["changed.org"], [newer, warc], tmp_path) == {"changed.org": "no"}


def test_a_folder_as_people_save_one(tmp_path):
    folder = tmp_path / "saved"
    for name in (
        "A.org",
        "b.org.txt",
        "c.org/robots.txt",
        "d.org_443",
        "e.org_robots.txt",
        "readme.md",
        "f.old",
    ):
        write(folder / name, CLOSED)
    write(folder / "g.org", CLOSED.encode("utf-16"))
    write(folder / "h.org.txt.gz", gzip.compress(CLOSED.encode()))
    write(folder / "empty.org", "# Nothing\n")
    write(folder / "error.org", "<html>Service unavailable</html>")
    expected = dict.fromkeys([*(f"{each}.org" for each in "abcdegh"), "readme.md", "f.old"], "general")
    expected |= {"empty.org": "no", "error.org": "unknown"}
    assert kinds_of(expected, folder, tmp_path) == expected
    write(folder / "A.org", OPEN)
    assert kinds_of(["a.org"], folder, tmp_path) == {"a.org": "no"}


def test_files_that_cannot_serve_are_refused(tmp_path):
    cut = write(tmp_path / "cut.warc.gz", response("a.org", body=CLOSED)[:-20])
    pages = write(tmp_path / "pages.warc.gz", response("https://a.org/page"))
    for files, message in (
        (tmp_path / "lacking", "there is no such file"),
        (write(tmp_path / "saved" / "robots.txt", CLOSED), "there is no robots.txt here"),
        (pages, "there is no robots.txt here"),
        (cut, "cut.warc.gz"),
        ((), "--robots names none"),
    ):
        with pytest.raises(CcauditError, match=message):
            kinds_of(["a.org"], files, tmp_path)


def test_a_crawls_files_are_fetched_once_and_a_stopped_run_goes_on(tmp_path):
    root, names = tmp_path / "served", [f"crawl-data/C/segments/1/robotstxt/{n}.warc.gz" for n in range(2)]
    paths = Reply(200, {"ETag": '"1"'}, gzip.compress("\n".join(names).encode()))
    write(root / names[0], redirect("a.org", "//www.a.org/robots.txt"))
    with serving(root) as server:
        server.fault = lambda method, path, byte_range: paths if path.endswith("paths.gz") else None
        listing = f"{server.url}/crawl-data/C/robotstxt.paths.gz"
        with pytest.raises(CcauditError, match=r"1\.warc\.gz: not found"):
            kinds_of(["a.org"], listing, tmp_path)
        write(root / names[1], response("www.a.org", body=NO_GPTBOT))
        server.requests.clear()
        assert kinds_of(["a.org"], listing, tmp_path) == {"a.org": "named"}
        assert not server.served("0.warc.gz")
        assert kinds_of(["www.a.org"], f"{server.url}/{names[1]}", tmp_path) == {"www.a.org": "named"}


@pytest.fixture
def planted(tmp_path):
    """Of 100 pages, 20 are barred by name, 10 by signal and 10 to all; 40 are open, and 20 unknown."""
    bodies = [NO_GPTBOT, NO_GPTBOT, NO_TRAINING, CLOSED, OPEN, OPEN, OPEN, OPEN]
    answers = [response(f"site{n}.org", body=body) for n, body in enumerate(bodies)]
    write(tmp_path / "robots" / "a.warc.gz", *answers, response("site8.org", 503))
    pages = [
        {"text": english_page(10 + n % 90), "url": f"https://site{n % 10}.org/{n}"}
        | {"language": "de" if n < 5 else "en"}
        for n in range(100)
    ]
    return write_corpus(tmp_path / "corpus", pages, files=2), tmp_path / "robots"


def test_the_section_gives_the_planted_answer(planted):
    corpus, files = planted
    results = measure(corpus, "opt_outs", robots=files)
    table = results.tables["opt_outs"].set_index("agent")
    assert table.loc[
        ["any", "GPTBot", "CCBot", "*", "Content-Signal"], ["documents", "by_name"]
    ].values.tolist() == [
        [40, 20],
        [30, 20],
        [10, 0],
        [10, 0],
        [10, 0],
    ]
    assert sentences(results, "opt_outs") == {
        "judged": (
            "A site's robots.txt file says which crawlers may read its pages. We could check those files "
            "for 80 of the 100 documents. Of those documents, 40 (50.0%) are closed to AI training or to "
            "every crawler. The files are dated 2026-04-15. They cover 80.0% of all bytes of text, and "
            "leave 20 documents not judged."
        ),
        "kinds": (
            "In all, 40 documents are closed. For 20 of them, the site names an AI crawler. For 10 of "
            "them, the site says “ai-train=no”. For 10 of them, the site bars every crawler."
        ),
    }
    by = results.tables["opt_outs_by"].set_index("value").loc[["de", "en"]]
    assert by[["documents", "judged", "opted_out"]].values.tolist() == [[5, 5, 4], [95, 75, 36]]
    topics = results.tables["opt_outs_by"].query("field == 'topic'")
    assert topics[["documents", "judged", "opted_out"]].sum().tolist() == [100, 80, 40]
    assert listed(corpus, finding_of(results, "judged"), "--robots", str(files)) == 40


def test_nothing_judged_is_not_measured(planted, tmp_path):
    results = measure(planted[0], "opt_outs", robots=write(tmp_path / "other.org", CLOSED))
    assert "no usable answer" in results.sections["opt_outs"].not_measured.reason


def test_export_stops_until_it_is_told_what_to_do(planted, tmp_path):
    def exported(where):
        return ccaudit.export(
            planted[0], tmp_path / "a.jsonl", robots=planted[1], where=where, overwrite=True, workers=1
        )

    for where in ("opted_out = no", "opted_out != yes", "opt_out != named"):
        with pytest.raises(InputError, match=r"is unknown\. To copy such documents"):
            exported(where)
    with pytest.raises(InputError, match="--robots alone leaves no page out"):
        exported([])
    assert exported("opted_out = no and opted_out != unknown") == 40
    assert exported("opt_out = no,general,unknown") == 70


def test_unasked_opt_outs_are_not_measured_only_where_there_are_urls(planted, tmp_path):
    bare = write_corpus(tmp_path / "bare.jsonl", [{"text": "A page."}])
    assert "opt_outs" not in measure(bare, "opt_outs").sections
    assert "--robots names none" in measure(planted[0], "opt_outs").sections["opt_outs"].not_measured.reason


def test_the_known_answers_of_the_multilingual_run(shared):
    files = shared / "robots" / "made-up-answers.warc.gz"
    facts = measure(shared / "multilingual-run" / "output", "opt_outs", robots=files).facts["opt_outs"]
    kinds = ("named", "signal", "general", "failed", "not_asked", "judged")
    assert [facts[f"{kind}_documents"] for kind in kinds] == [74, 20, 4, 20, 38, 368]
