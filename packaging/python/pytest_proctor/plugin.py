"""The hooks that pytest calls."""

import re
import shlex
from collections.abc import Generator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import pytest

from .binary import Ending, Plan, Result, Run
from .items import PLAY, Scenario, ScenarioFile, Test, may_be_scenario, places
from .sharing import Server, SharedRun

# By default pytest stays out of these folders, but `proctor run` reads them.
UNSEARCHED = ("*.egg", "build", "CVS", "dist", "venv", "{arch}")
# Beside one of these files such a folder is a tool's output, and may hold old copies of the scenarios.
MANIFESTS = ("pyproject.toml", "setup.py", "package.json")


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("proctor", "Proctor scenarios").addoption
    add("--proctor-agent", action="append", default=[], metavar="SPEC", help="the agent to test (default: scripted)")
    add("--proctor-trials", type=int, default=1, metavar="N", help="run each scenario N times")
    add("--proctor-sweep", action="store_true", help="run a passing trial again with each of its writes failing")
    add("--proctor-audit", action="store_true", help="add a test for each scenario, which shows that wrong agents fail it")
    add("--proctor-args", action="append", default=[], metavar="FLAGS", help="more flags of `proctor run`")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "proctor: a Proctor scenario")
    config.pluginmanager.register(Session(config), "proctor-session")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> ScenarioFile | None:
    return ScenarioFile.from_parent(parent, path=file_path) if may_be_scenario(file_path, parent.session) else None


class Session:
    """Ties one pytest session to one run."""

    def __init__(self, config: pytest.Config) -> None:
        option = config.option
        flags = [f"--trials={option.proctor_trials}", f"--sweep={option.proctor_sweep}"]
        flags += [f"--agent={agent}" for agent in option.proctor_agent]
        flags += [flag for text in option.proctor_args for flag in shlex.split(text)]
        self.run = Run(config.invocation_params.dir, flags)
        contact = getattr(config, "workerinput", {}).get("proctor")
        self.player = SharedRun(*contact) if contact else self.run
        self.server: Server | None = None
        self.plan: Plan | None = None
        self.ending: Ending | None = None
        self.session: pytest.Session | None = None
        self.collected: dict[str, None] = {}
        # The hook below takes these patterns over, so that pytest's other reasons to ignore a path still hold.
        patterns = config.getini("norecursedirs")
        self.unsearched = [pattern for pattern in patterns if pattern in UNSEARCHED]
        patterns[:] = [pattern for pattern in patterns if pattern not in UNSEARCHED]
        config.stash[PLAY] = self.play

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self.session = session

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        """In the folders that pytest skips by default, ignores everything except scenarios."""
        assert self.session
        above = places(collection_path, self.session)[:-1]
        unsearched = [p for p in above if p.is_dir() and any(fnmatch(p.name, pattern) for pattern in self.unsearched)]
        if not unsearched:
            return None
        if any((folder.parent / name).exists() for folder in unsearched for name in MANIFESTS):
            return True
        files = collection_path.rglob("*") if collection_path.is_dir() else [collection_path]
        is_environment = (collection_path / "pyvenv.cfg").exists()
        return is_environment or not any(may_be_scenario(file, self.session) for file in files) or None

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        if isinstance(item, Scenario):
            self.collected[item.file.target] = None

    def play(self, scenario: str) -> Result:
        if self.plan:
            self.player.start(self.plan)
            self.plan = None
        return self.player.play(scenario)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:  # noqa: ANN401 (xdist may not be installed)
        self.server = self.server or Server(self.run)
        node.workerinput["proctor"] = self.server.contact

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for item in session.items:
            if isinstance(item, Test):
                # Tags are only for selecting. One that is named xfail or skip must not change a result.
                item.own_markers = [mark for mark in item.own_markers if not any(mark is tag for tag in item.tags)]
        chosen = [item for item in session.items if isinstance(item, Scenario) and not item.get_closest_marker("skip")]
        sizes = {item.file.target: item.file.size for item in chosen}
        ids = list(dict.fromkeys(item.scenario for item in chosen))
        self.plan = {
            "files": list(sizes),
            "only": ids if len(ids) < sum(sizes.values()) else [],
            "collected": list(self.collected),
            "markers": re.findall(r"[^\s()]+", session.config.option.markexpr),
        }

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, None]:
        yield
        self.ending = self.run.close()
        already_red = session.testsfailed > 0
        for gate in self.ending["gates"] if self.ending else []:
            # A gate is reported like a test, so that it decides the exit status and shows in JUnit XML.
            if gate["outcome"] == "fail" or not already_red:
                report_gate(session.config, gate)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:  # noqa: ANN401 (older versions do not export its type)
        if self.ending and self.ending["report"]:
            terminalreporter.section("proctor")
            terminalreporter.line(self.ending["report"].strip())

    def pytest_unconfigure(self) -> None:
        self.run.close()
        if self.server:
            self.server.close()


def report_gate(config: pytest.Config, gate: Result) -> None:
    name, log = gate["reason"], config.hook.pytest_runtest_logreport
    nodeid, location = f"proctor::{name}", ("proctor", None, name)
    log(
        report=pytest.TestReport(
            nodeid, location, {}, "failed", gate["report"], "call" if gate["outcome"] == "fail" else "setup"
        )
    )
    log(report=pytest.TestReport(nodeid, location, {}, "passed", None, "teardown"))
