"""Slow hosts and proxies, all on loopback."""

import socket
import threading
import time

import pytest

from ccaudit_core.errors import Unavailable
from ccaudit_core.net import network
from ccaudit_core.net.downloads import require_answer
from tests.support.readers import serving

NOWHERE = "http://crawl.invalid/file"


@pytest.fixture
def proxy(monkeypatch):
    """Sets the one proxy. The address is never looked up or contacted: only the proxy hears of it."""
    monkeypatch.delenv("CCAUDIT_OFFLINE")
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    return lambda address: monkeypatch.setenv("ALL_PROXY", address)


def test_a_socks_proxy_carries_the_request(proxy):
    def answer_as_proxy_and_host():
        with listener.accept()[0] as connection:
            for reply in (
                b"\5\0",
                b"\5\0\0\1\x7f\0\0\1\0P",
                b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi",
            ):
                heard.append(connection.recv(4096))
                connection.sendall(reply)

    heard = []
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer_as_proxy_and_host, daemon=True).start()
        proxy(f"socks5://127.0.0.1:{listener.getsockname()[1]}")
        with network.http_client(NOWHERE, offline=False) as client:
            assert client.get(NOWHERE).text == "hi" and b"crawl.invalid" in heard[1]


def test_a_kind_of_proxy_that_cannot_be_used_is_named(proxy):
    proxy("socks4://me:secret@127.0.0.1:1")
    with pytest.raises(Unavailable, match="socks5://") as failure:
        require_answer(NOWHERE, offline=False)
    assert "secret" not in str(failure.value)


def test_a_host_that_takes_five_seconds_is_waited_for(monkeypatch):
    with serving(lambda _: (200, {}, b"")) as (address, _):
        connect = socket.create_connection
        monkeypatch.setattr(socket, "create_connection", lambda *a, **k: time.sleep(5) or connect(*a, **k))
        started = time.monotonic()
        require_answer(address, offline=True)
    assert time.monotonic() - started >= 5
