"""Turns scenario files into tests."""

import functools
import json
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from . import binary

PLAY = pytest.StashKey[Callable[[str], binary.Result]]()
SUFFIXES = (".yaml", ".yml", ".json")


def is_passed_over(name: str) -> bool:
    """Says whether `proctor run FOLDER` leaves out a file or a folder of this name."""
    name = name.lower()
    own = name in ("proctor.yaml", "proctor.yml") or name.endswith(".schema.json")
    return own or name.startswith(("_", ".")) or name == "node_modules"


def places(path: Path, session: pytest.Session) -> list[Path]:
    """Returns a path and the folders above it, up to the one that was given to pytest."""
    above = [path, *path.parents]
    return above[: next((i for i, place in enumerate(above) if session.isinitpath(place)), 0) + 1]


def may_be_scenario(path: Path, session: pytest.Session) -> bool:
    """Rules out files that are clearly not scenarios, so that a suite without any starts no program."""
    if path.suffix.lower() not in SUFFIXES or any(is_passed_over(place.name) for place in places(path, session)[:-1]):
        return False
    # A scenario may be too broken to look like one, so the files beside a scenario are checked too.
    return session.isinitpath(path) or any_has_scenario_key(path.parent) or bool(scenario_folder(path, session))


def scenario_folder(path: Path, session: pytest.Session) -> Path | None:
    """Returns the folder above a file that is kept for scenarios, if there is one."""
    folders = places(path, session)[1:] or [path.parent]
    named = [] if folders[-1] == session.config.invocation_params.dir else folders[-1:]
    kept = [f for f in reversed(folders) if f.name == "scenarios" or (f in named and not has_python_tests(f))]
    return kept[0] if kept and has_scenarios_below(kept[0]) else None


@functools.cache
def has_python_tests(folder: Path) -> bool:
    return any(folder.rglob("test_*")) or any(folder.rglob("*_test.py"))


@functools.cache
def has_scenarios_below(folder: Path) -> bool:
    return any(any_has_scenario_key(Path(below)) for below, _, _ in os.walk(folder))


@functools.cache
def any_has_scenario_key(folder: Path) -> bool:
    return any(file.suffix.lower() in SUFFIXES and has_scenario_key(file) for file in folder.iterdir())


def has_scenario_key(path: Path) -> bool:
    try:
        text = path.read_bytes().decode("utf-8-sig", errors="ignore").replace("\0", "")
    except OSError:
        return False
    first = re.search(r"(?m)^(?!---\s*(?:#|$))(?:--- )?( *)([^\s#%])", text)
    if not first:
        return False
    # In block style, the keys at the top are indented like the first one, unless that is the mistake.
    start = r"[{,\s]" if first[2] == "{" else f"^(?:{first[1]})?"
    return bool(re.search(rf"""(?m){start}["']?(world|turns|extends|expect)["']?\s*:""", text))


class ScenarioFile(pytest.File):
    @property
    def target(self) -> str:
        return self.argument(self.path)

    def argument(self, path: Path | None) -> str:
        """Names a path for the command. With a folder in front, it is never taken for a flag or a suite."""
        return os.path.join(".", os.path.relpath(path, self.config.invocation_params.dir)) if path else ""

    def collect(self) -> Iterator[pytest.Item]:
        folder = self.argument(scenario_folder(self.path, self.session))
        done = binary.call(self.config.invocation_params.dir, "pytest", "collect", self.target, folder)
        if done.returncode != 0:
            raise self.CollectError(done.stderr)
        if done.stderr:
            self.warn(pytest.PytestCollectionWarning(done.stderr))
        scenarios = json.loads(done.stdout)["scenarios"]
        self.size = len(scenarios)
        for s in scenarios:
            yield Scenario.from_parent(self, name=s["id"], file=self, scenario=s["id"], tags=s["tags"])
            if self.config.getoption("proctor_audit"):
                yield Audit.from_parent(self, name=s["id"] + "[audit]", file=self, scenario=s["id"], tags=s["tags"])


class Test(pytest.Item):
    def __init__(self, *, file: ScenarioFile, scenario: str, tags: list[str], **rest: Any) -> None:  # noqa: ANN401
        super().__init__(**rest)
        self.file, self.scenario = file, scenario
        # pytest.mark refuses some of the names that a tag may have.
        self.tags = [pytest.Mark(tag, (), {}, _ispytest=True) for tag in tags]
        self.own_markers += self.tags
        self.extra_keyword_matches.update(tags)
        self.add_marker("proctor")
        for tag in tags:
            if not any(re.split("[:(]", line)[0] == tag for line in self.config.getini("markers")):
                self.config.addinivalue_line("markers", f"{tag}: a tag of Proctor scenarios")

    def obtain(self) -> binary.Result:
        raise NotImplementedError

    def setup(self) -> None:
        # The work is done here because pytest shows only what goes wrong in set-up as an error.
        if not self.config.getoption("setuponly"):
            self.result = self.obtain()
            if self.result["outcome"] == "error":
                pytest.fail(self.result["report"], pytrace=False)

    def runtest(self) -> None:
        if self.result["outcome"] == "skipped":
            raise pytest.skip.Exception(self.result["reason"], _use_item_location=True)
        if self.result["outcome"] == "excused":
            pytest.xfail(self.result["reason"])
        if self.result["outcome"] != "pass":
            pytest.fail(self.result["report"], pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class Scenario(Test):
    def obtain(self) -> binary.Result:
        return self.config.stash[PLAY](self.scenario)


class Audit(Test):
    def obtain(self) -> binary.Result:
        done = binary.call(self.config.invocation_params.dir, "audit", self.file.target, f"--only={self.scenario}")
        report = done.stdout + done.stderr
        if done.returncode == 0:
            return {"outcome": "pass", "reason": "", "report": report}
        return {"outcome": "fail" if done.returncode == 1 else "error", "reason": "", "report": report}
