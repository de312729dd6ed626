import json

import jsonschema
import pytest
import yaml

from pytest_prosody import ProsodyError
from pytest_prosody.suites.loading import load_suite
from pytest_prosody.suites.schema import json_schema
from speech import ROOT, junit_properties

FIXTURES = """
import pytest, soundfile

@pytest.fixture
def synthesize():
    async def say(line):
        return soundfile.read(f"clips/{line}.flac")
    return say

@pytest.fixture
def stream():
    async def chunks():
        for block in soundfile.blocks("clips/greeting.flac", blocksize=999, dtype="int16"):
            yield block.tobytes()
    return chunks
"""
SUITE = """
defaults:
  stratum: {sex: female}
cases:
  - name: support-voice
    audio: clips/g*.flac
    transcripts: clips/*.txt
    golden: [clips/goodbye.flac, clips/greeting.flac]
    metrics: [f0_mean, rhythm]
    faults: true
    marks: [smoke]
  - name: too fast
    audio: clips/reply.flac
    regime: false
    bounds: {speech_rate: [150, 190]}
    faults: [dead_air]
  - name: greeting
    audio: {fixture: synthesize, args: {line: greeting}}
    text: "Hi there, thanks for calling. My name is Robin. How can I help you today?"
    regime: false
    baseline: true
  - {name: streamed, audio: {fixture: stream}, encoding: pcm16, sample_rate: 16000}
  - {name: male, audio: clips/reply_male.flac, stratum: male, metrics: f0_mean}
  - {name: nothing, audio: out/*.wav}
  - {name: known, audio: clips/reply_flat.flac, marks: [xfail: it is flat]}
"""


@pytest.fixture
def suite(project):
    project.makeconftest(FIXTURES)
    project.makeini("[pytest]\nmarkers = smoke\nnorecursedirs = clips")
    project.makefile(".prosody.yaml", voices=SUITE)
    return project


def test_cases_run_as_tests(suite):
    result = suite.runpytest_subprocess("-n2", "-Werror", "--prosody-update", "--junitxml=out.xml")
    result.assert_outcomes(passed=4, failed=2, xfailed=1)
    result.stdout.fnmatch_lines(["No file matches 'out/[*].wav'*", "*voices.prosody.yaml:*"])
    tests = junit_properties(suite.path / "out.xml")
    assert {f"prosody.{kind}.verdict" for kind in ("regime", "drift", "faults")} <= set(
        tests["support-voice"]
    )
    assert [name for name in tests["too fast"] if name.endswith("status")] == [
        "prosody.regime.speech_rate.status",
        "prosody.faults.dead_air.status",
    ]
    assert tests["male"]["prosody.regime.f0_mean.stratum"] == "sex=male"
    assert tests["streamed"]["prosody.regime.f0_mean.stratum"] == "sex=female"


@pytest.mark.parametrize(
    "selection", [["-k", "support"], ["-m", "smoke"], ["voices.prosody.yaml::male"]]
)
def test_cases_are_selected_as_any_test_is(suite, selection):
    outcomes = suite.runpytest_subprocess(*selection).parseoutcomes()
    assert (outcomes["passed"], outcomes.get("failed")) == (1, None)


def test_a_mistake_stops_collection(project):
    project.makefile(".prosody.yaml", bad="cases:\n  - name: a\n    audoi: a.wav")
    result = project.runpytest_subprocess()
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines(["*bad.prosody.yaml:3: Unknown key 'audoi'. Did you mean 'audio'*"])


def test_an_output_that_was_not_written_is_not_overlooked(project):
    case = "{name: a, audio: clips/gr*.flac, golden: [clips/gr*.flac, clips/refund.flac]}"
    project.makefile(".prosody.yaml", voices=f"cases: [{case}]")
    project.runpytest_subprocess().stdout.fnmatch_lines(["There is golden audio for refund*"])


CASE = "cases:\n  - name: a\n    audio: a.wav\n"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", ":1: The suite is empty"),
        ("- a", ":1: the suite: Give a mapping"),
        ("cases: []", ":1: cases"),
        ("cases:\n  - audio: a.wav", ":2: `name` is missing"),
        ("cases:\n  - name: a", ":2: .*no `audio`"),
        (CASE + "    audio: b.wav", ":4: The key 'audio' is repeated"),
        (CASE + "    regime: false", ":2: .*checks nothing"),
        (CASE + "    metrics: [pich]", ":4: .*Did you mean 'pitch'"),
        (CASE + "    stratum: femal", ":4: .*Did you mean 'female'"),
        (CASE + "    bounds: {speech_rate: [190, 150]}", ":4: .*bounds of speech_rate"),
        (CASE + "    faults: [deadair]", ":4: .*Did you mean 'dead_air'"),
        (CASE + "    golden:", ":4: .*empty `golden`"),
        (CASE + "    golden: b.wav\n    baseline: true", ":4: .*both"),
        (CASE + "    tolerance: {f0_mean: 5%}", ":4: .*checks no drift"),
        (CASE + "  - {name: a, audio: b.wav}", ":4: The name 'a' is also on line 2"),
        (CASE + "    marks: [skipif: 'False']", ":4: .*`skip` or `xfail` with a reason"),
        ("cases: [{name: 'a::b', audio: a.wav}]", ":1: .*no '::'"),
        (CASE + "\tfaults: true", ":4: .*Indent with spaces"),
        (CASE + "    golden: *.wav", ":4: .*quote a value"),
        (CASE + "    text: Note: we close at nine", ":4: .*quote a value"),
        (CASE + "    bounds: {speech_rate: 150-220}", r":4: speech_rate: .*\[low, high\]"),
        (CASE + "    marks: [{xfail: {condition: 'exit()'}}]", ":4: "),
        (CASE + "    golden: !!python/object/apply:os.getcwd []", ":4: could not determine"),
        (
            "cases:\n  - name: a\n    audio:\n      fixture: f\n      arg: {}",
            ":5: .*Did you mean 'args'",
        ),
        ("version: 2\n" + CASE, "Upgrade"),
        (BOMB, "too large"),
    ],
)
def test_each_mistake_has_its_file_and_line(tmp_path, content, message):
    (tmp_path / "a.prosody.yaml").write_text(content)
    with pytest.raises(ProsodyError, match=rf"a\.prosody\.yaml.*{message}"):
        load_suite(tmp_path / "a.prosody.yaml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_stays_text_however_it_was_saved(tmp_path, encoding):
    content = "cases:\r\n  - {name: 010, audio: é.wav, text: no}\r\n  - name: b\r\n    audio: b\r\n    text: 12:30\r\n"
    (tmp_path / "a.yaml").write_bytes(content.encode(encoding))
    found = [(case.name, case.audio, case.text) for case, _ in load_suite(tmp_path / "a.yaml")]
    assert found == [("010", "é.wav", "no"), ("b", "b", "12:30")]


def test_each_text_of_a_list_stays_text(tmp_path):
    (tmp_path / "a.yaml").write_text(CASE + "    text: [Yes, 010, 12:30]")
    assert load_suite(tmp_path / "a.yaml")[0].case.text == ["Yes", "010", "12:30"]


def test_args_that_do_not_fit_their_fixture_are_named(suite):
    suite.makefile(".prosody.yaml", voices=SUITE.replace("{line: greeting}", "{text: greeting}"))
    result = suite.runpytest_subprocess("-k", "greeting")
    result.stdout.fnmatch_lines(["The `args` do not fit the fixture 'synthesize': *'text'*"])


def test_the_published_schema_is_current_and_checks_suites():
    schema = json.loads((ROOT / "docs" / "suite.schema.json").read_bytes())
    current = json.loads(json_schema())
    # The wording of types differs between pydantic's releases.
    for name, model in current["$defs"].items():
        assert schema["$defs"][name]["properties"].keys() == model["properties"].keys()
    jsonschema.validate(yaml.safe_load(SUITE), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(CASE + "    goldn: b.wav"), schema)
