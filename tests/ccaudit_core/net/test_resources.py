"""Finding and downloading resources. Every download is from a loopback server."""

import gzip
import hashlib
import logging
import socket
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest
from huggingface_hub import try_to_load_from_cache
from typer.testing import CliRunner

import ccaudit
from ccaudit.cli import app
from ccaudit_core.errors import InputError, Unavailable
from ccaudit_core.net import downloads
from ccaudit_core.net.resources import (
    ENCODER,
    ENCODER_NAME,
    RESOURCES,
    Resource,
    download_folder,
    find,
    obtain,
)
from tests.support.readers import saved, serving

CONTENT = b"one\ntwo\n"
DIGEST = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture(autouse=True)
def fresh_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("CCAUDIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(downloads, "_failures", {})


def words(address, **changes):
    return replace(Resource("words", "lists/words.txt.gz", "CC0", f"{address}/words", DIGEST, 1.5), **changes)


def test_a_download_is_announced_checked_and_kept(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("ccaudit"), "propagate", True)
    with serving(lambda _: (200, {}, CONTENT)) as (address, asked), caplog.at_level("INFO", "ccaudit"):
        file = obtain(words(address), offline=True)
        assert (obtain(words(address), True), asked) == (file, ["/words"])
        assert (file.sha256, file.read_bytes(), gzip.decompress(file.path.read_bytes())) == (
            DIGEST,
            CONTENT,
            CONTENT,
        )
        file.path.write_bytes(b"damaged")
        assert obtain(words(address), True).read_bytes() == CONTENT
    assert "words (1.5 MB; licence: CC0)" in caplog.text


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((200, {}, b"other"), "SHA-256"),
        ((200, {"Content-Length": 99}, CONTENT), "broke off"),
        ((200, {}, gzip.compress(CONTENT, mtime=0)[:-4]), "damaged"),
        ((503, {}, CONTENT), "status 503"),
    ],
)
def test_a_bad_download_leaves_nothing(reply, message):
    with serving(lambda _: reply) as (address, _), pytest.raises(Unavailable, match=message):
        obtain(words(address), True)
    assert not download_folder().exists()


def test_offline_holds_after_a_redirect(monkeypatch):
    with serving(lambda _: (200, {}, CONTENT)) as (outside, asked):
        monkeypatch.setattr(
            "ccaudit_core.net.network.is_loopback", lambda url: not url.startswith(outside + "/")
        )
        with serving(lambda _: (302, {"Location": f"{outside}/words"}, b"")) as (address, _):
            for resource in (words(address), words(outside)):
                with pytest.raises(Unavailable, match=r"offline.*ccaudit resources --fetch words"):
                    obtain(resource, True)
    assert not asked


def test_last_month_s_edition_stands_in():
    this_month = f"/{datetime.now(UTC):%Y-%m}"
    with serving(lambda path: (404 if path == this_month else 200, {}, gzip.compress(CONTENT))) as (
        address,
        asked,
    ):
        file = obtain(words(address, url=address + "/{month}", path="a.mmdb", sha256=None), True)
    assert file.path.read_bytes() == CONTENT
    assert asked[0] == this_month > asked[1]


def test_a_resource_may_fetch_itself():
    with serving(lambda _: (200, {}, b"")) as (address, _):
        with pytest.raises(Unavailable, match="ZeroDivisionError"):
            obtain(words(address, fetch=lambda _: 1 / 0), True)
        assert (
            obtain(words(address, fetch=lambda path: path.write_bytes(CONTENT) and "v1"), True).read_bytes()
            == CONTENT
        )


def test_a_silent_network_is_waited_for_only_twice(monkeypatch):
    monkeypatch.setattr(downloads, "PROBE_SECONDS", 0.3)
    monkeypatch.setattr(downloads, "is_loopback", lambda _: False)
    with ExitStack() as stack:
        servers = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(4)]
        addresses = [f"http://127.0.0.1:{server.getsockname()[1]}" for server in servers]
        for address in addresses * 2:
            with pytest.raises(Unavailable, match="does not answer"):
                obtain(words(address), True)
    assert list(downloads._failures) == [f"{address}/" for address in addresses[:2]]


def test_the_user_s_folder_comes_first(tmp_path, monkeypatch):
    saved(download_folder() / "lists/words.txt.gz", CONTENT)
    monkeypatch.setenv("CCAUDIT_RESOURCES", str(tmp_path / "mine"))
    saved(tmp_path / "mine/lists/words.txt", "mine")
    assert obtain(words("", url=None), True).sha256 == hashlib.sha256(b"mine").hexdigest()


def test_the_pins_are_those_of_the_real_files(resources):
    pinned = [resource for resource in RESOURCES if resource.sha256 and resource not in ENCODER]
    assert [find(resource).sha256 for resource in pinned] == [resource.sha256 for resource in pinned]


@pytest.mark.parametrize("resource", ENCODER, ids=lambda each: each.name)
def test_the_encoder_s_pins_are_those_of_the_hub_s_files(resource):
    name = resource.path.partition(f"{ENCODER_NAME}/")[2]
    assert name
    if not isinstance(file := try_to_load_from_cache(ENCODER_NAME, name), str):
        pytest.skip(f"not in the Hugging Face cache: hf download {ENCODER_NAME} {name}")
    assert hashlib.sha256(Path(file).read_bytes()).hexdigest() == resource.sha256


def test_the_command(monkeypatch):
    def run(*arguments):
        result = CliRunner().invoke(app, ["resources", *arguments])
        return result.exit_code, " ".join(result.output.split())

    assert "blocklist missing 4.0 kB CC BY 4.0" in run()[1]
    assert "gsm8k missing" in run()[1]
    with pytest.raises(InputError, match="Choose among blocklist"):
        ccaudit.resources(["nothing"])
    with serving(lambda path: (200 if path == "/words" else 404, {}, CONTENT)) as (address, _):
        gone = words(address, name="gone", path="gone", url=f"{address}/gone")
        monkeypatch.setattr("ccaudit.api.machine.RESOURCES", (gone, words(address)))
        status, output = run("--fetch", "gone", "words")
    assert status == 1
    assert "words present" in output
    assert "status 404" in output
