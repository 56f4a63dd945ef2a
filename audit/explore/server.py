"""Serves the explorer on loopback, in a thread of its own."""

import secrets
import socket
import threading
from contextlib import AbstractContextManager, ExitStack

import uvicorn

from ccaudit_audit.explore.guard import LOOPBACK_NAMES, Guard
from ccaudit_audit.explore.linking import LinkedDatasheet
from ccaudit_audit.explore.routes import application
from ccaudit_core.errors import InputError

STOP_SECONDS = 2


def listening_socket(port: int) -> socket.socket:
    """Port 0 takes any that is free."""
    try:
        return socket.create_server((LOOPBACK_NAMES[0], port))
    except (OSError, OverflowError) as error:
        raise InputError(
            f"--port {port}: cannot listen there ({error}). Give another, or leave it out."
        ) from None


class Explorer(AbstractContextManager["Explorer"]):
    """A running explorer. Open `address` in a browser; `close()` stops it and deletes its index."""

    def __init__(self, datasheet: LinkedDatasheet, listener: socket.socket, held: ExitStack) -> None:
        token = secrets.token_urlsafe(24)
        self.address = f"http://{LOOPBACK_NAMES[0]}:{listener.getsockname()[1]}/{token}/"
        settings = uvicorn.Config(
            Guard(application(datasheet, token), token),
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=STOP_SECONDS,
        )
        self._server, self._held = uvicorn.Server(settings), held
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()

    def wait(self) -> None:
        """Until Ctrl-C."""
        while self._thread.is_alive():
            self._thread.join(0.5)

    def close(self) -> None:
        self._server.should_exit = True
        self._thread.join()
        self._held.close()

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"The explorer is at {self.address}"
