"""Starts the proctor command that came in the same wheel."""

import contextlib
import functools
import importlib.metadata
import json
import os
import subprocess
import sys
import tempfile
import threading
from collections import defaultdict
from concurrent.futures import Future
from pathlib import Path
from typing import Literal, TypedDict


class Result(TypedDict):
    """How one test ended, as the command has decided."""

    outcome: Literal["pass", "fail", "error", "skipped", "excused"]
    reason: str
    report: str


class Plan(TypedDict):
    """The scenarios that pytest has selected. `only` is empty if that is all of those in the files."""

    files: list[str]
    only: list[str]
    # These are all the files of scenarios, and the words of the -m that chose among them.
    collected: list[str]
    markers: list[str]


class Ending(TypedDict):
    """The totals of a run, and its gates that do not hold."""

    report: str
    gates: list[Result]


@functools.cache
def path() -> str:
    files = importlib.metadata.files("proctor") or []
    return str(next(file for file in files if file.name in ("proctor", "proctor.exe")).locate())


def environment() -> dict[str, str]:
    """Lets a scenario's Python be pytest's, with the project's packages, even if its environment was not activated."""
    return {**os.environ, "PATH": os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])}


def call(folder: Path, *args: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [path(), *args], cwd=folder, env=environment(), stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8"
    )


class Run:
    """One run in the store. It starts with the first test, and plays a scenario only when that is asked for."""

    def __init__(self, folder: Path, flags: list[str]) -> None:
        self._folder, self._flags = folder, flags
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._reader = threading.Thread(target=self._read, daemon=True)
        # A scenario is played once, so that a plugin which repeats failed tests cannot get rid of a failure.
        self._results: defaultdict[str, Future[Result]] = defaultdict(Future)
        self._stopped: Result | None = None
        self._ending: Ending | None = None

    def start(self, plan: Plan) -> None:
        with self._lock:
            if self._process is None:
                self._log = tempfile.TemporaryFile()  # noqa: SIM115 (_read closes it)
                command, pipe = [path(), "pytest", "run", *self._flags], subprocess.PIPE
                self._process = subprocess.Popen(
                    command, cwd=self._folder, env=environment(), stdin=pipe, stdout=pipe, stderr=self._log
                )
                self._reader.start()
                self._send(plan)

    def play(self, scenario: str) -> Result:
        with self._lock:
            if scenario not in self._results:
                if self._stopped:
                    return self._stopped
                self._send(scenario)
            result = self._results[scenario]
        return result.result()

    def close(self) -> Ending | None:
        """Ends the run, and with it any trial that is still under way. Returns None if no test asked for a run."""
        if self._process and self._process.stdin:
            with contextlib.suppress(OSError):
                self._process.stdin.close()
            self._reader.join()
        if self._stopped and not self._ending:
            return {"report": "", "gates": [self._stopped]}
        return self._ending

    def _send(self, message: object) -> None:
        assert self._process and self._process.stdin
        # If the command has ended, _read gives the reason to all who wait.
        with contextlib.suppress(OSError):
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()

    def _read(self) -> None:
        assert self._process and self._process.stdout
        try:
            with self._process.stdout as lines:
                for message in map(json.loads, lines):
                    with self._lock:
                        if "scenario" in message:
                            self._results[message["scenario"]].set_result(message)
                        else:
                            self._ending = message
            self._process.wait()
        finally:
            with self._lock, self._log as log:
                log.seek(0)
                report = log.read().decode(errors="replace") or f"proctor ended with status {self._process.returncode}"
                self._stopped = {"outcome": "error", "reason": "run", "report": report}
                for result in self._results.values():
                    if not result.done():
                        result.set_result(self._stopped)
