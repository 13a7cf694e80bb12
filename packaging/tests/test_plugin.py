import json
import sys
from xml.etree import ElementTree

import pytest
from conftest import Project

BOTH_WAYS = pytest.mark.parametrize("workers", ["-n0", "-n2"])


def session(project: Project, *args: str) -> tuple[int, dict[str, str], str]:
    """Returns pytest's exit status, each test's outcome as JUnit XML has it, and what was printed."""
    status, printed = project.run("python", "-m", "pytest", "--strict-markers", "-Werror", "--junitxml=junit.xml", *args)
    outcomes = {}
    for case in ElementTree.parse(project.folder / "junit.xml").iter("testcase"):
        kinds = [kind.get("type", kind.tag).removeprefix("pytest.") for kind in case]
        outcomes[case.attrib["name"]] = " ".join(kinds) or "pass"
    return status, outcomes, printed


@BOTH_WAYS
def test_each_verdict_has_its_outcome_in_one_run(project: Project, workers: str) -> None:
    project.scenario("rows", more="cases: [{id: a}, {id: b}]")
    project.scenario("bad", passes=False, more="tags: [xfail, skip]")
    project.scenario("known", passes=False, more="known_failures: {scripted: It counts wrongly.}")
    turns = "turns: [{user: Hello., script: [{say: Hello.}]}]\nexpect: [{reply: {contains: Hello}}]\n"
    project.write("scenarios/down.yaml", "world: {kind: mcp, servers: {a: {command: ['false']}}}\n" + turns)
    project.write("scenarios/away.yaml", "world: {kind: mcp, servers: {a: {command: [no-such-program]}}}\n" + turns)
    status, outcomes, printed = session(project, workers, "--proctor-trials=2")
    want = {"rows/a": "pass", "rows/b": "pass", "bad": "failure", "known": "xfail", "down": "error", "away": "skip"}
    assert (status, outcomes) == (1, want), printed
    assert "want  comments to hold exactly 2 items" in printed
    assert "This is not the agent's failure" in printed
    assert [(run["planned"], run["trials"]) for run in project.runs()] == [(12, 12)]


@pytest.mark.parametrize(("args", "planned", "played"), [("-k third", 1, 1), ("-m safety", 2, 2), ("-x", 4, 2)])
def test_only_what_is_selected_is_played(project: Project, args: str, planned: int, played: int) -> None:
    project.scenario("a", more="tags: [safety]")
    project.scenario("b", passes=False, more="tags: [safety]")
    project.scenario("c", more="cases: [{id: third}, {id: fourth}]")
    assert len(session(project, *args.split())[1]) == played
    assert [(run["planned"], run["trials"]) for run in project.runs()] == [(planned, played)]


def test_a_session_that_was_stopped_can_be_resumed(project: Project) -> None:
    project.scenario("a")
    project.scenario("b", passes=False)
    project.scenario("c")
    session(project, "-x", "--proctor-sweep", "--proctor-agent=scripted/same-key")
    result = json.loads(project.run("proctor", "run", "--resume=last", "--json")[1].partition("\n}\n")[0] + "}")
    assert [trial["scenario"] for trial in result["trials"]] == ["a", "b", "c"]
    assert [trial["scenario"] for trial in result["sweep"]] == ["a", "a", "c", "c"]


@pytest.mark.parametrize("flag", ["--collect-only", "--setup-plan"])
def test_looking_plays_nothing(project: Project, flag: str) -> None:
    project.scenario("a")
    assert session(project, flag)[0] == 0
    assert not (project.folder / ".proctor").exists()


def test_other_files_are_left_alone(project: Project) -> None:
    project.write("test_own.py", "def test_own(): pass")
    project.write("compose.yaml", "services:\n  web:\n    extends: {service: base}\n")
    project.write("ci.yml", "on: push\njobs: {a: {steps: [{run: 'echo world: 1'}]}}\n")
    project.write("proctor.yaml", "agents: {}\n")
    project.write("conftest.py", "import subprocess\nsubprocess.Popen = None\n")
    assert session(project)[:2] == (0, {"test_own": "pass"})

    project.write("conftest.py", "")
    project.write("tsconfig.json", '{"extends": "./other.json", /* a comment */ "files": []}')
    project.write("chat.json", '{"id": 1, "turns": [{"user": "Hello"}]}')
    project.write("game.yaml", "world: {kind: flat}\n")
    project.write("shared/base.yaml", "world: {kind: control-plane}\nexpect: [{state: comments, count: 0}]\n")
    project.write("shared/_draft.yaml", "world: {kind: control-plane}\nturns: []\n")
    project.write("scenarios/child.yaml", "extends: ../shared/base.yaml\nturns: [{user: Wait., script: [{say: Yes.}]}]\n")
    project.write("scenarios/heir.json", '{"extends": "child.yaml"}')
    assert session(project)[:2] == (0, {"test_own": "pass", "child": "pass", "heir": "pass"})


def test_a_broken_scenario_is_a_collection_error(project: Project) -> None:
    broken = {
        "syntax": "world: {kind: control-plane\nturns: [\n",
        "no-turns": "world: {kind: control-plane}\nturn: [{user: Hello.}]\n",
        "no-world": "wrold: {kind: control-plane}\nturns: [{user: Hello., script: [{say: Hello.}]}]\n",
        "no-base": "extends: missing.yaml\nid: orphan\n",
        "indented": "---\n# A comment.\n  world: {kind: nowhere}\n  turns: []\n",
    }
    for name, text in broken.items():
        project.write(f"{name}.yaml", text)
    status, outcomes, printed = session(project)
    assert (status, outcomes) == (2, {f"{name}.yaml": "error" for name in broken}), printed
    assert 'unknown key "turn"' in printed


@BOTH_WAYS
def test_a_broken_gate_fails_a_session_whose_tests_pass(project: Project, workers: str) -> None:
    project.scenario("a")
    project.write("proctor.yaml", "gates: [{max_time: 1ns}]\n")
    assert session(project, workers)[:2] == (1, {"a": "pass", "gate 1 for scripted": "failure"})


def test_a_gate_allows_failures_until_it_is_out_of_reach(project: Project) -> None:
    project.scenario("a", passes=False)
    project.scenario("b", more="tags: [safety]")
    project.write("proctor.yaml", "gates: [{min_pass_rate: 50%}, {only: 'tag:safety', min_pass_rate: 100%}]\n")
    assert session(project)[:2] == (0, {"a": "xfail", "b": "pass"})

    # The failure was allowed in the hope that the other test would pass, and that one never ran.
    project.write("conftest.py", "import pytest\ndef pytest_runtest_setup(item):\n    if item.name == 'b': pytest.skip()\n")
    assert session(project)[0] == 1

    project.write("conftest.py", "")
    project.scenario("a")
    project.scenario("b", passes=False, more="tags: [safety]")
    assert session(project)[:2] == (1, {"a": "pass", "b": "failure", "gate 2 for scripted": "failure"})


def test_the_sweep_and_the_audit_can_fail_a_passing_scenario(project: Project) -> None:
    project.scenario("a")
    assert session(project, "--proctor-agent=scripted/new-key")[1] == {"a": "pass"}
    _, outcomes, printed = session(project, "--proctor-agent=scripted/new-key", "--proctor-sweep", "--proctor-audit")
    assert outcomes == {"a": "failure", "a[audit]": "failure"}
    assert "with lost_ack at call 1" in printed


@pytest.mark.parametrize("flag", ["--proctor-agent=nobody", "--proctor-args=--resume last"])
def test_a_run_that_cannot_start_is_an_error(project: Project, flag: str) -> None:
    project.scenario("a")
    project.scenario("b")
    status, outcomes, printed = session(project, flag)
    assert (status, outcomes) == (1, {"a": "error", "b": "error"})
    assert "proctor: " in printed


def test_scenarios_use_the_python_of_pytest(project: Project) -> None:
    project.write("bin/python3", "#!/bin/sh\nexit 1\n")
    (project.folder / "bin/python3").chmod(0o755)
    world = "world: {kind: app, command: [python3, -c, 'import pytest; print(42)']}\n"
    project.write("a.yaml", world + "turns: [{user: Hello.}]\nexpect: [{reply: {contains: '42'}}]\n")
    _, printed = project.run(sys.executable, "-m", "pytest", PATH=str(project.folder / "bin"))
    # The program asks no model, so the trial is an error, and its report quotes the reply.
    assert 'agent: "42"' in printed


def test_what_was_not_tested_is_said(project: Project) -> None:
    project.scenario("a", more="faults: [{tool: report_progress, kind: lost_ack, call: 5}]")
    assert "never struck" in session(project)[2]


def test_a_file_among_scenarios_needs_only_one_sign(project: Project) -> None:
    broken = {
        "slips.yaml": "wrold: {kind: control-plane}\nturn: [{user: Hello.}]\n",
        "lost-base.yaml": "extends: missing.yaml\n",
        "list.yaml": "- world: {kind: control-plane}\n  turns: [{user: Hello.}]\n",
    }
    others = {"rows.yaml": "- {id: a, expect: 1}\n", "notes.yaml": "owner: Ann\n", "tsconfig.json": '{"extends": "./b"}'}
    for name, text in (broken | others).items():
        project.write(f"tests/{name}", text)
    project.scenario("../tests/sound", more="cases: rows.yaml")
    project.write("alone/indented.yaml", " title: A\nworld: {kind: control-plane}\nturns: []\n")
    _, outcomes, printed = session(project)
    assert set(outcomes) == {f"tests.{name}" for name in broken} | {"alone.indented.yaml"}, printed


def test_a_skipped_trial_fails_the_session_as_it_fails_a_run(project: Project) -> None:
    project.scenario("a")
    project.write(
        "scenarios/b.yaml", "world: {kind: control-plane}\nturns: [{user: Hello.}]\nexpect: [{rubric: It is kind.}]\n"
    )
    assert session(project)[:2] == (1, {"a": "pass", "b": "skip", "run": "error"})
    assert session(project, "--proctor-args=--allow-skips")[:2] == (0, {"a": "pass", "b": "skip"})


@pytest.mark.parametrize("args", [[], ["scenarios"]])
def test_scenarios_are_found_in_the_folders_that_pytest_passes_over(project: Project, args: list[str]) -> None:
    for name in "a", "build/b", "deep/dist/more/c", "venv/d", "node_modules/no", "_drafts/no", "build/ignored/no":
        project.scenario(name)
    project.write("scenarios/build/test_copy.py", "def test_copy(): assert False")
    project.write("venv/pyvenv.cfg", "")
    project.scenario("../venv/installed")
    status, outcomes, printed = session(project, "--ignore=scenarios/build/ignored", *args)
    assert (status, outcomes) == (0, dict.fromkeys("abcd", "pass")), printed


@pytest.mark.parametrize(("folder", "args"), [("scenarios", []), ("suite", ["suite"])])
def test_what_a_run_refuses_is_a_collection_error(project: Project, folder: str, args: list[str]) -> None:
    broken = {"empty.yaml": "", "deep/note.yml": "# To do.\n", "cut.yaml": "title: A", "x.json": "{}", "y.yaml": "[\n"}
    others = {
        "notes.yaml": "owner: Ann",
        "seed.json": "{}",
        "w.star": "def look(state): pass\ntools = [tool(look, {})]",
        "_a.schema.json": "",
        "proctor.yaml": "",
    }
    for name, text in (broken | others).items():
        project.write(f"{folder}/{name}", text)
    project.write(
        f"{folder}/sub/a.yaml",
        "world: {kind: starlark, file: ../w.star, seed: ../seed.json}\nturns: [user: Hello.]\nexpect: [never: look]",
    )
    _, outcomes, printed = session(project, *args)
    assert set(outcomes) == {f"{folder}/{name}".replace("/", ".") for name in broken}, printed


def test_a_misspelt_tag_does_not_escape_a_choice_by_marker(project: Project) -> None:
    project.scenario("a", more="tags: [safety]")
    project.scenario("b", passes=False, more="tags: [saftey]")
    status, _, printed = session(project, "-m", "safety")
    assert status == 1
    assert 'may be meant as "safety"' in printed


def test_the_copies_in_a_builds_output_are_not_collected(project: Project) -> None:
    project.scenario("a")
    project.scenario("../build/lib/scenarios/a", passes=False)
    project.write("setup.py", "")
    status, outcomes, printed = session(project)
    assert (status, outcomes) == (0, {"a": "pass"}), printed
