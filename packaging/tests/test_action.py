from pathlib import Path

import pytest
from conftest import Project

SCRIPT = Path(__file__).parents[1] / "action" / "run"


def action(project: Project, **inputs: str) -> tuple[int, dict[str, str], str]:
    """Returns the step's exit status, its outputs and its log."""
    project.write("outputs", "")
    env = {f"INPUT_{name.upper()}": text for name, text in inputs.items()}
    env |= {"RUNNER_TEMP": str(project.folder), "GITHUB_OUTPUT": "outputs", "GITHUB_STEP_SUMMARY": "summary"}
    status, log = project.run("bash", str(SCRIPT), **env)
    return status, dict(line.split("=", 1) for line in (project.folder / "outputs").read_text().splitlines()), log


def test_a_failure_keeps_its_status_and_its_reports(project: Project) -> None:
    project.scenario("good")
    project.scenario("bad", passes=False)
    files = "scenarios/good.yaml\n\nscenarios/bad.yaml\n"
    status, outputs, log = action(project, scenarios=files, trials="2", args="--jobs=1\n--label=why=two words")
    assert (status, outputs["status"]) == (1, "1"), log
    assert "2 passed, 2 failed" in (project.folder / "summary").read_text()
    assert "<html" in Path(outputs["reports"], "report.html").read_text()
    assert project.runs()[0]["labels"] == {"why": "two words"}
    assert log.startswith("::stop-commands::")


def test_an_error_is_not_run_again(project: Project) -> None:
    world = "world: {kind: mcp, servers: {a: {command: ['false']}}}\n"
    project.write(
        "scenarios/down.yaml", world + "turns: [{user: Hi., script: [{say: Hi.}]}]\nexpect: [{reply: {contains: Hi}}]"
    )
    status, outputs, _ = action(project)
    assert status == 3
    assert '"reruns"' not in Path(outputs["reports"], "run.jsonl").read_text()
    status, outputs, log = action(project, args="--resume=last")
    assert (status, outputs) == (2, {})
    assert "does not resume" in log


@pytest.mark.parametrize("name", ["scenarios", "agent", "trials", "args"])
def test_an_input_is_only_text(project: Project, name: str) -> None:
    project.scenario("good")
    status, outputs, log = action(project, **{name: "$(touch made); touch made `touch made` *"})
    assert (status, outputs) == (2, {"status": "2"})
    assert "$(touch made)" in log
    assert not (project.folder / "made").exists()


def test_a_project_without_scenarios_does_not_pass(project: Project) -> None:
    status, _, log = action(project, scenarios="\n")
    assert status == 2
    assert "there is no folder scenarios" in log
