"""One page that works offline, reads without its script, and stays small for many checks."""

import base64
import hashlib
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from pytest_prosody.checks.placement import PlacedResult
from pytest_prosody.checks.report import Fault
from pytest_prosody.reporting import cards, stamp, timeline, wording
from pytest_prosody.reporting.distributions import distribution_figure
from pytest_prosody.reporting.run_results import RunResults
from pytest_prosody.reporting.verdicts import Verdict, tally, worst_first

_PACKAGE, _FOLDER = "pytest_prosody.reporting", "page"


def html(results: RunResults) -> str:
    environment = Environment(
        loader=PackageLoader(_PACKAGE, _FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests |= {
        "fault": lambda problem: isinstance(problem, Fault),
        "placed": lambda result: isinstance(result, PlacedResult),
    }
    environment.globals |= {
        "wording": wording,
        "timeline": timeline,
        "distribution_figure": distribution_figure,
        "figure_text": cards.figure_text,
    }
    script = (files(_PACKAGE) / _FOLDER / "page.js").read_text(encoding="utf-8")
    return environment.get_template("page.html.jinja").render(
        cards=cards.cards_of(worst_first(results)),
        crashes=results.other_failures,
        passed=Verdict.PASSED,
        tally=tally(results),
        time=stamp.run_time(),
        commit=stamp.commit_of(results.root),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
