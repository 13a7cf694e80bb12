"""Lets the workers of pytest-xdist use the one run, which the main process owns."""

import contextlib
import os
import threading
from multiprocessing.connection import Client, Connection, Listener

from .binary import Plan, Result, Run


class Server:
    """Listens on a local socket, for workers that know the key."""

    def __init__(self, run: Run) -> None:
        self._run, key = run, os.urandom(32)
        self._listener = Listener(authkey=key, backlog=128)
        self.contact = (str(self._listener.address), key)
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self) -> None:
        self._listener.close()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                # A worker may be ended while it connects.
                with contextlib.suppress(EOFError, ConnectionError):
                    threading.Thread(target=self._answer, args=[self._listener.accept()], daemon=True).start()

    def _answer(self, worker: Connection) -> None:
        with worker, contextlib.suppress(EOFError, ConnectionError):
            method, argument = worker.recv()
            worker.send(getattr(self._run, method)(argument))


class SharedRun:
    """Forwards a worker's calls to the run in the main process."""

    def __init__(self, address: str, key: bytes) -> None:
        self._address, self._key = address, key

    def start(self, plan: Plan) -> None:
        self._ask("start", plan)

    def play(self, scenario: str) -> Result:
        return self._ask("play", scenario)

    def _ask(self, method: str, argument: object) -> Result:
        with Client(self._address, authkey=self._key) as server:
            server.send((method, argument))
            result: Result = server.recv()
            return result
