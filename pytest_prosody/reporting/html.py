"""One self-contained page, with no script, that stays small however many checks there are."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from pytest_prosody.checks.records import AnyRecord
from pytest_prosody.extraction.measures import MEASURES
from pytest_prosody.reporting import figures, wording
from pytest_prosody.reporting.run_results import RunResults

MAX_AUDIO_CHARACTERS = 10_000_000
MAX_CHECKS_DRAWN = 100


def html(results: RunResults) -> str:
    environment = Environment(
        loader=PackageLoader("pytest_prosody.reporting", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    ordered = wording.failures_first(results.records)
    return environment.get_template("page.html.jinja").render(
        records=ordered,
        drawn=_how_many_fit(ordered),
        metrics=MEASURES,
        tally=wording.tally(results),
        figures=figures,
        wording=wording,
    )


def _how_many_fit(records: Sequence[AnyRecord]) -> int:
    size = 0
    for count, record in enumerate(records[:MAX_CHECKS_DRAWN]):
        for excerpt in record.evidence or ():
            size += len(excerpt["mp3"]) + len(excerpt.get("golden", {}).get("mp3", ""))
        if size > MAX_AUDIO_CHARACTERS:
            return count
    return min(len(records), MAX_CHECKS_DRAWN)
