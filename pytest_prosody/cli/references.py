"""`pytest-prosody reference show`, `build`, `calibrate` and `effects`."""

import math
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_prosody.cli.console import Given, print_table, progress, warn
from pytest_prosody.cli.main import PASSED
from pytest_prosody.errors import SettingsError, StoredDataError, require_extra
from pytest_prosody.extraction.measures import MEASURES, select_metrics
from pytest_prosody.files import refuse_to_overwrite_other, save, versioned_text
from pytest_prosody.metrics import METRICS
from pytest_prosody.reference.table import FORMAT, load_reference
from pytest_prosody.settings import Settings

if TYPE_CHECKING:
    import pandas as pd

    from pytest_prosody.corpus.calibration import FlagRate
    from pytest_prosody.corpus.channels import Channel

# pandas and SciPy are imported inside the commands that use them, so that `show` is quick.


def show(given: Given) -> int:
    table = load_reference(given.get("table"))
    names = select_metrics(given.get("metrics", table.metrics))
    bands = [each for _, each in table.entries if each.metric in names]
    if "stratum" in given or not bands:
        bands = [table.lookup(name, given.get("stratum")) for name in names]
    if "plot" in given:
        require_extra("matplotlib", "corpus")
        from pytest_prosody.corpus.plots import plot_bands

        plot_bands(bands, given["plot"])
        print(f"plot: {given['plot']}")
        return PASSED
    print(f"{table.name}. {table.description}\nInstrument: {table.instrument}\n")
    percentiles = (5, 25, 50, 75, 95)
    rows = [
        [
            band.metric,
            band.stratum,
            *(MEASURES[band.metric].number(band.value_at(each)) for each in percentiles),
            f"{band.provenance.channels:,}",
            f"{band.provenance.method}: {band.provenance.source}",
        ]
        for band in bands
    ]
    print_table(
        [
            ["metric", "stratum", *(f"p{each}" for each in percentiles), "channels", "known how"],
            *rows,
        ]
    )
    return PASSED


def build(given: Given) -> int:
    from pytest_prosody.corpus import rows, sheets, sources, tabulation

    source, output = given["source"], given["output"]
    if output.suffix != ".json":
        raise SettingsError(f"A table is JSON. Name it {output.name}.json.")
    refuse_to_overwrite_other(output, FORMAT)
    rows_path = given.get("rows", output.with_suffix(".rows.csv"))
    rows.check_rows_path(rows_path)
    least = _min_speakers(given)
    sheet = None if source.is_dir() else sheets.read_sheet(source)
    from_rows = sheet is not None and rows.holds_rows(sheet)
    written = [output] if from_rows and "rows" not in given else [output, rows_path]
    if len({path.resolve() for path in (source, *written)}) <= len(written):
        raise SettingsError("The source, the table and the rows need a file each. Rename one.")
    if rows_path in written:
        rows.refuse_to_overwrite_other_sheet(rows_path)
    if sheet is None:
        # The corpus' channels are long, and its published figures follow the paper to the letter.
        frame = _measure(
            sources.seamless_channels(source), {"protocol": "paper", **given}, rows_path
        )
    elif from_rows:
        frame = rows.read_rows(sheet)
        if "rows" in given:
            rows.write_rows(frame, rows_path)
        frame[[name for name in METRICS if name not in select_metrics(given.get("metrics"))]] = (
            math.nan
        )
    else:
        frame = _measure(sources.manifest_channels(sheet), given, rows_path)
    table = tabulation.tabulate(frame, given.get("name", output.stem), least)
    save(output, table.to_text())
    print(f"table: {output} ({len(table.entries)} distributions). {table.description}")
    return PASSED


def _min_speakers(given: Given) -> int:
    from pytest_prosody.corpus.tabulation import MIN_SPEAKERS

    least = int(given.get("min_speakers", MIN_SPEAKERS))
    if least < 3:
        raise SettingsError(f"--min-speakers is {least}. Give 3 or more.")
    return least


def _measure(channels: list[Channel], given: Given, rows_path: Path) -> pd.DataFrame:
    from pytest_prosody.corpus.channels import Job
    from pytest_prosody.corpus.execution import measure_corpus
    from pytest_prosody.corpus.rows import write_rows

    settings = Settings.from_options(given)
    workers = given.get("workers", settings.threads)
    if workers < 1:
        raise SettingsError(f"--workers is {workers}. Give 1 or more.")
    # The journal keeps the rows, and a corpus would only flush the measurement cache.
    settings = replace(settings, cache=False, threads=given.get("threads", 1))
    metrics = select_metrics(given.get("metrics"))
    if others := [name for name in metrics if name not in METRICS]:
        raise SettingsError(f"A table holds only pitch and rhythm. Leave out {others[0]}.")
    jobs = [Job(channel, settings, metrics, "traits" in given) for channel in channels]
    journal = given["output"].with_suffix(".journal")
    with progress("measuring", len(jobs)) as advance:
        outcome = measure_corpus(jobs, journal, workers, given.get("scheduler"), advance)
    for name, reason in outcome.skipped:
        warn(f"skipped {name}: {reason}")
    if outcome.rows.empty:
        raise StoredDataError("No channel could be measured. The reasons are above.")
    write_rows(outcome.rows, rows_path)
    counts = (
        f"{len(outcome.rows)} channels, {outcome.resumed} resumed, {len(outcome.skipped)} skipped"
    )
    print(f"rows: {rows_path} ({counts})")
    return outcome.rows


def _read_rows(given: Given) -> pd.DataFrame:
    from pytest_prosody.corpus import rows, sheets

    return rows.read_rows(sheets.read_sheet(given["source"]))


def calibrate(given: Given) -> int:
    from pytest_prosody.corpus import calibration

    found = calibration.calibrate(_read_rows(given), _min_speakers(given))
    if "as_json" in given:
        print(
            versioned_text("pytest-prosody calibration", 1, {"groups": list(map(asdict, found))}),
            end="",
        )
        return PASSED

    def cells(rate: FlagRate) -> list[str]:
        return [
            f"{rate.total:.1f} ({rate.interval[0]:.1f}-{rate.interval[1]:.1f})",
            f"{rate.low:.1f}",
            f"{rate.high:.1f}",
        ]

    print(
        "Percent of held-out channels outside the 5-95% band, with 95% intervals. 10 is calibrated."
    )
    header = [
        "metric",
        "group",
        "channels",
        "speakers",
        "pooled",
        "low",
        "high",
        "matched",
        "low",
        "high",
    ]
    rows = [
        [
            each.metric,
            each.group,
            str(each.channels),
            str(each.speakers),
            *cells(each.pooled),
            *cells(each.matched),
        ]
        for each in found
    ]
    print_table([header, *rows])
    return PASSED


def effects(given: Given) -> int:
    from pytest_prosody.corpus import effects

    frame = _read_rows(given)
    levels = effects.groupings(frame)
    spreads, sizes = list(effects.spreads(frame, levels)), list(effects.effects(frame, levels))
    if "as_json" in given:
        content = {"spreads": list(map(asdict, spreads)), "effects": list(map(asdict, sizes))}
        print(versioned_text("pytest-prosody effects", 1, content), end="")
    else:
        rows = [
            [
                each.metric,
                each.group,
                str(each.channels),
                *map(MEASURES[each.metric].number, (each.median, each.p25, each.p75, each.mean)),
            ]
            for each in spreads
        ]
        print_table([["metric", "group", "channels", "median", "p25", "p75", "mean"], *rows])
        rows = [
            [
                each.metric,
                each.variable,
                each.statistic,
                f"{each.value:.3f}",
                f"{each.p_value:.2g}",
                each.contrast,
                "" if each.mann_whitney_u is None else f"{each.mann_whitney_u:.0f}",
            ]
            for each in sizes
        ]
        print()
        print_table(
            [["metric", "variable", "statistic", "value", "p", "contrast", "Mann-Whitney U"], *rows]
        )
    if "plots" in given:
        require_extra("matplotlib", "corpus")
        from pytest_prosody.corpus.plots import plot_effects

        for path in plot_effects(frame, levels, given["plots"]):
            warn(f"plot: {path}")
    return PASSED
