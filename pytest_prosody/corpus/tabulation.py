"""From rows to a reference table."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from pytest_prosody.corpus.rows import stratify
from pytest_prosody.errors import StoredDataError
from pytest_prosody.metrics import METRICS
from pytest_prosody.reference.distribution import (
    FULL_LENGTH_SECONDS,
    PERCENTILES,
    Distribution,
    Floats,
    Provenance,
    joint_tail,
)
from pytest_prosody.reference.strata import Stratum, stratum_name
from pytest_prosody.reference.table import Reference, load_reference
from pytest_prosody.settings import GIVEN_CTC_TIMES, GIVEN_OTHER_TIMES, Instrument

MIN_SPEAKERS = 20
"""With fewer than 19 values, even the least and the greatest leave over 10% of others outside."""
MAX_STRATA = 20_000
_PERCENTILES = np.array(PERCENTILES, float)
_SCORES = ndtri(_PERCENTILES / 100)


def quantiles(values: Floats) -> Floats:
    """At PERCENTILES, placed so that a new value falls below the pth with probability p.

    Beyond the sample they follow a line in normal scores, from the median through the extreme.
    """
    ordered = np.sort(values)
    scores = ndtri(np.arange(1, len(ordered) + 1) / (len(ordered) + 1))
    inside = np.interp(_SCORES, scores, ordered)
    median = np.median(ordered)
    beyond = np.maximum(1.0, np.abs(_SCORES) / scores[-1])
    return np.asarray(np.maximum(0.0, median + (inside - median) * beyond))


def tabulate(rows: pd.DataFrame, name: str, min_speakers: int = MIN_SPEAKERS) -> Reference:
    variables, levels = stratify(rows)
    speakers = pd.factorize(rows["speaker"])[0]
    strata = list(_strata(levels, speakers, min_speakers))
    entries = []
    for metric in METRICS:
        column = rows[metric].to_numpy(float)
        for stratum, members in strata:
            measured = members[np.isfinite(column[members])]
            if (count := len(np.unique(speakers[measured]))) >= min_speakers:
                provenance = Provenance("measured", f"{count} speakers", len(measured))
                curve = _PERCENTILES, quantiles(column[measured])
                entries.append(
                    (stratum, Distribution(metric, stratum_name(stratum), provenance, *curve))
                )
    if not entries:
        raise StoredDataError(
            f"A band needs {min_speakers} measured speakers, and the corpus has "
            f"{len(set(speakers))} in all. Add speakers, or accept rough bands with --min-speakers."
        )
    held = list(dict.fromkeys(distribution.metric for _, distribution in entries))
    used = {variable for stratum, _ in entries for variable in stratum}
    short_speech = load_reference().short_speech
    predicted = sorted({each for cell in rows["model_predicted"].dropna() for each in cell.split()})
    return Reference(
        name=name,
        description=f"Measured on {len(rows)} channels of {len(set(speakers))} speakers."
        + f" Model-predicted where missing: {', '.join(predicted)}." * bool(predicted),
        instrument=_instrument(rows),
        variables=replace(
            variables, labels={k: v for k, v in variables.labels.items() if k in used}
        ),
        joint_tail=joint_tail(_correlations(rows[held])),
        channel_seconds={
            "pitch": _typical(rows["voiced_seconds"] / short_speech.voiced_share),
            "rhythm": _typical(rows["speech_seconds"]),
        },
        short_speech=short_speech,
        entries=entries,
    )


def _strata(
    levels: pd.DataFrame, speakers: np.ndarray, least: int
) -> Iterator[tuple[Stratum, np.ndarray]]:
    """Every stratum and cross with enough speakers, each with its rows' positions."""
    coded = {str(name): pd.factorize(levels[name], sort=True) for name in levels}
    queue: list[tuple[Stratum, np.ndarray, list[str]]] = [({}, np.arange(len(levels)), list(coded))]
    for stratum, members, later in queue:
        yield stratum, members
        for position, name in enumerate(later):
            codes, names = coded[name]
            counts = np.bincount(codes[members] + 1)[1:]
            for code in np.flatnonzero(counts >= least).tolist():
                part = members[codes[members] == code]
                if len(np.unique(speakers[part])) >= least:
                    queue.append(({**stratum, name: names[code]}, part, later[position + 1 :]))
        if len(queue) > MAX_STRATA:
            raise StoredDataError(
                f"The labels cross into over {MAX_STRATA:,} strata. Remove some label columns, "
                "or raise --min-speakers."
            )


def _instrument(rows: pd.DataFrame) -> Instrument:
    timed = rows.loc[rows["pause_ratio"].notna(), "word_timer"]
    timers = set(timed.astype(object).fillna("word times of unknown origin"))
    if len(timers) > 1 and GIVEN_OTHER_TIMES not in timers:
        timers.discard(GIVEN_CTC_TIMES)
    mixed_timers = len(timers) > 1 and timers != {GIVEN_CTC_TIMES, GIVEN_OTHER_TIMES}
    if mixed_timers or rows["protocol_version"].nunique() > 1:
        raise StoredDataError(
            f"The rows were measured in ways that do not mix: {'; '.join(sorted(timers))}. "
            "Give audio for every row, or build a table from each kind."
        )
    timer = GIVEN_OTHER_TIMES if GIVEN_OTHER_TIMES in timers else next(iter(timers), None)
    return Instrument(int(rows["protocol_version"].iloc[0]), timer)


def _correlations(values: pd.DataFrame) -> Floats:
    correlations = values.dropna().corr(method="spearman").fillna(0).to_numpy(copy=True)
    np.fill_diagonal(correlations, 1)
    return correlations


def _typical(seconds: pd.Series[float]) -> float:
    known = seconds[seconds > 0]
    return round(float(known.median()), 1) if len(known) else FULL_LENGTH_SECONDS
