"""A record as test-case properties."""

from pytest_prosody.checks.records import AnyRecord


def properties(record: AnyRecord) -> list[tuple[str, str | float]]:
    """`prosody.<name>.<metric>.<field>`. A field with no value is left out."""
    prefix = f"prosody.{record.name}"
    found: list[tuple[str, str | float]] = []
    for metric, result in record.results.items():
        fields = result.properties()
        if faults := [each for each in record.faults if each.kind == metric]:
            first = faults[0]
            fields |= {"count": len(faults), "start": first.start, "end": first.end}
            fields |= {"expected": first.expected, "heard": first.heard, "period": first.period}
        found += [
            (
                f"{prefix}.{metric}.{field}",
                round(float(value), 4) if isinstance(value, float) else value,
            )
            for field, value in fields.items()
            if value is not None
        ]
    verdict = "error" if record.error else "passed" if record.passed else "failed"
    return [*found, (f"{prefix}.verdict", verdict)]
