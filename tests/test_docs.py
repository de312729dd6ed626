"""The code in the README and the manual runs, and their links lead somewhere."""

import re
import shlex
import shutil

import pytest
import soundfile
import yaml

from pytest_prosody import assert_in_regime, assert_no_drift, assert_no_faults
from pytest_prosody.checks.faults.kinds import KINDS
from pytest_prosody.cli.main import main
from pytest_prosody.extraction.measures import MEASURES
from speech import RATE, REPLY, ROOT, SHORT, samples

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("[der]*/*.md")]
FIXTURES = """
from types import SimpleNamespace
import pytest, soundfile, soxr

@pytest.fixture
def synthesize():
    return lambda line: soundfile.read("clips/greeting.flac", dtype="int16")

@pytest.fixture
def tts(synthesize):
    return SimpleNamespace(say=lambda line: "clips/greeting.flac", pcm=lambda line: soxr.resample(*synthesize(line), 24_000).tobytes())
"""


def blocks(page, language):
    return re.findall(
        rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL
    )


@pytest.fixture
def workspace(project):
    for folder in ("out/support", "golden/support"):
        (project.path / folder).mkdir(parents=True)
        for path in SHORT:
            soundfile.write(project.path / folder / f"{path.stem}.wav", samples(path), RATE)
    return project


def test_the_tests_and_the_suite(workspace):
    workspace.makeconftest(FIXTURES)
    for number, page in enumerate(["README.md", "docs/api.md", "docs/reference.md"]):
        workspace.makepyfile(**{f"test_page{number}": "\n".join(blocks(page, "python"))})
    workspace.makefile(".prosody.yaml", voices=blocks("docs/yaml.md", "yaml")[0])
    workspace.runpytest_subprocess("--prosody-update").assert_outcomes(passed=5)
    for job in blocks("docs/ci.md", "yaml"):
        assert yaml.safe_load(job)
        (options,) = re.findall(r"pytest (--.*)", job)
        workspace.runpytest_subprocess(*options.split()).assert_outcomes(passed=5)


def test_the_tutorial(project, monkeypatch):
    """Each line under a command is part of what it prints."""
    for code in blocks("docs/tutorial.md", "python"):
        seed = "\nimport onnxruntime; onnxruntime.set_seed(int(os.environ['SEED']))" * (
            "os." in code
        )
        (project.path / code.split()[1]).write_text(code + seed)
    steps = "".join(blocks("docs/tutorial.md", "console")).split("$ ")[1:]
    for number, (command, *printed) in enumerate(map(str.splitlines, steps)):
        variables, _, arguments = command.partition("pytest")
        with monkeypatch.context() as patch:
            for assignment in [f"SEED={number}", *variables.split()]:
                patch.setenv(*assignment.split("="))
            output = project.runpytest_subprocess(*arguments.split()).stdout.str()
        assert [line for line in printed if line not in output] == [], command


def test_a_new_kind_of_fault_and_a_new_measure_need_only_their_line_in_a_list(monkeypatch):
    added = {}
    exec("\n".join(blocks("docs/architecture.md", "python")), added)
    monkeypatch.setitem(KINDS, "dc_offset", added["DC_OFFSET"])
    monkeypatch.setitem(MEASURES, "peak", added["PEAK"])
    with pytest.raises(AssertionError, match=r"dc_offset at 0.0 s .*10% off centre"):
        assert_no_faults((samples() + 0.1, RATE))
    with pytest.raises(AssertionError, match="peak low"):
        assert_no_drift((samples() / 4, RATE), REPLY)
    assert assert_in_regime(REPLY, bounds={"peak": (None, 0)})["peak"].status == "ok"


def test_the_commands(workspace):
    lines = ["audio,speaker"]
    for index in range(20):
        soundfile.write(f"{index}.wav", samples()[index * RATE // 2 :][: 3 * RATE], RATE)
        lines.append(f"{index}.wav,{index}")
    (workspace.path / "manifest.csv").write_text("\n".join(lines))
    commands = "".join(blocks("docs/cli.md", "sh") + blocks("docs/corpus.md", "sh")).splitlines()
    assert [main(shlex.split(command)[1:]) for command in commands] == [0] * 8
    assert all(
        (workspace.path / name).exists()
        for name in ("report.html", "figures/pooled.png", "bands.png")
    )


def test_the_example_shows_a_pass_and_two_catches(pytester):
    result = pytester.runpytest_subprocess(
        ROOT / "examples/test_agent.py", "-v", "-p", "no:cacheprovider"
    )
    result.assert_outcomes(passed=4)
    result.stdout.fnmatch_lines(
        [
            "*reply_flat.flac is out of*",
            "*reply_rushed.flac is out of*",
            "*reply.flac is in regime",
            "5 checks: 3 passed, 0 failed, 2 expected failures",
        ]
    )


def test_every_example_passes_on_fresh_takes(project):
    shutil.copytree(ROOT / "examples", project.path / "examples")
    project.makeconftest("import onnxruntime; onnxruntime.set_seed(0)")
    result = project.runpytest_subprocess("examples", "--deselect=examples/test_agent.py")
    assert result.parseoutcomes().keys() == {"passed", "xfailed", "deselected"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ], anchor
