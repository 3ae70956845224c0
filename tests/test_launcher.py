"""The command line, and run.py."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

import ppc_core as ppc
from ppc_core import launcher
from ppc_core.scenarios.fields import N
from ppc_core.scenarios.openings import opening_of_file
from ppc_core.scenarios.visit import NoUpload, Visit
from ppc_core.scenarios.workspace import Workspace

ROOT = Path(__file__).parents[1]
SCREEN_LINES = 24


@pytest.fixture
def launch(monkeypatch):
    """Gives the flags that Streamlit would get."""

    def run(*arguments):
        calls = []
        monkeypatch.setenv("COLUMNS", "80")
        monkeypatch.setattr(sys, "argv", ["ppc-explorer", *arguments])
        monkeypatch.setattr(launcher.cli, "main", lambda command, prog_name: calls.append(command[2:]))
        monkeypatch.setattr(launcher, "_warm_up_once_serving", lambda for_a_class: None)
        launcher.main()
        return calls[0] if calls else None

    return run


def test_help_fits_one_screen_and_the_version_is_ours(launch, capsys):
    with pytest.raises(SystemExit):
        launch("--help")
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) <= SCREEN_LINES
    assert any("--port" in line for line in lines)
    with pytest.raises(SystemExit):
        launch("--version")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert capsys.readouterr().out == f"PPC Explorer {project['version']}\n"


def test_streamlits_flags_pass_through_beside_ours(launch):
    theirs = ["--server.headless", "true", "--theme.dark.primaryColor=#123456", "--server.address", "127.0.0.1"]
    assert launch(*theirs[:2], "--port", "8610", *theirs[2:]) == [*theirs, "--server.port=8610"]
    assert launcher.split_arguments(["--server.port", "8610", "a.csv"]) == (["a.csv"], ["--server.port", "8610"])


def test_only_the_network_flag_opens_the_app_and_it_prints_the_address(launch, monkeypatch, capsys):
    settings = tomllib.loads((ROOT / ".streamlit/config.toml").read_text(encoding="utf-8"))
    assert (launch(), settings["server"]["address"]) == ([], "127.0.0.1")
    monkeypatch.setattr(launcher, "_address", lambda: "http://localhost:8610")
    monkeypatch.setattr(launcher.net_util, "get_internal_ip", lambda: "192.0.2.7")
    monkeypatch.setattr(launcher.config, "get_option", {"server.address": "0.0.0.0"}.get)
    monkeypatch.setattr(launcher.threading.Thread, "start", launcher.threading.Thread.run)
    assert "--server.address=0.0.0.0" in launch("--network", "--server.headless", "true")
    assert "http://192.0.2.7:8610" in capsys.readouterr().out


def test_a_new_course_is_written_and_a_mistake_in_it_stops_the_start(launch, tmp_path):
    assert launch("--new-course", str(tmp_path)) is None
    (tmp_path / "course.toml").write_text("version = 1\ntitle = 3\n", encoding="utf-8")
    with pytest.raises(SystemExit, match=r"course\.toml, line 2"):
        launch("--course", str(tmp_path))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["absent.csv"], "Cannot open absent.csv"), (["--port", "70000"], "is no port"), ([__file__], "no kind of file")],
)
def test_bad_arguments_get_a_message(launch, capsys, arguments, message):
    with pytest.raises(SystemExit) as stop:
        launch(*arguments)
    assert message in f"{stop.value.code}{capsys.readouterr().err}"


def test_a_file_shows_only_to_whoever_has_the_address(tmp_path):
    ppc.example("newcomb").to_csv(path := tmp_path / "light.csv", index=False)
    opening = opening_of_file(path)
    opening.hand_over()
    url = urlsplit(opening.url("http://localhost:8610/base"))
    assert url.path == "/base/your_data"
    owner, stranger = Visit(Workspace()), Visit(Workspace())
    owner.arrive("your_data", dict(parse_qsl(url.query)))
    assert owner.scenario().dataset.title == "Yours: light.csv"
    owner.change({N: 20})
    assert owner.scenario().n == 20
    for link in ({"data": "upload"}, owner.link):
        stranger.arrive("check", link)
        with pytest.raises(NoUpload):
            stranger.scenario()


def test_a_froc_study_opens_on_its_page(tmp_path):
    ppc.example_study("chakraborty4").table().to_csv(path := tmp_path / "study.csv", index=False)
    assert opening_of_file(path).page == "froc"


# Runs run.py with a pip that installs nothing, and that meets Ctrl-C if told to.
WITHOUT_PIP = """
import runpy, subprocess, sys
def run(command, **options):
    if sys.argv[1] in command:
        open(".venv/half-installed", "w").close()
        raise KeyboardInterrupt
    return subprocess.CompletedProcess(command, int("--version" in command))
subprocess.run, subprocess.call = run, lambda command, **options: print("started")
runpy.run_path("run.py")
"""


@pytest.mark.parametrize("stage", ["ensurepip", "install"])
def test_an_interrupted_first_run_starts_afresh(tmp_path, stage):
    def run(interrupted_at):
        command = [sys.executable, "-c", WITHOUT_PIP, interrupted_at]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    for name in ("run.py", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    assert run(stage).returncode == 130
    assert run("never").stdout.endswith("started\n")
    assert not (tmp_path / ".venv/half-installed").exists()
    assert run("never").stdout == "started\n"
