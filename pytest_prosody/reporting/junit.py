"""A record as test-case properties."""

from pytest_prosody.checks.report import Record

_FIELDS = ("value", "percentile", "deviation", "status", "stratum")
_FURTHER_FIELDS = ("unadjusted_percentile", "golden", "golden_percentile", "change", "limit")


def properties(record: Record) -> list[tuple[str, str | float]]:
    """`prosody.<name>.<metric>.<field>`. A field with no value is left out."""
    prefix = f"prosody.{record['name']}"
    found: list[tuple[str, str | float]] = []
    for metric, result in record["results"].items():
        fields = {field: result.get(field) for field in (*_FIELDS, *_FURTHER_FIELDS)}
        if not result.get("matched_seconds"):
            del fields["unadjusted_percentile"]
        fields["provenance"] = (result.get("provenance") or {}).get("method")
        if faults := [each for each in record["problems"] if each.get("kind") == metric]:
            fields |= {"count": len(faults), "start": faults[0]["start"], "end": faults[0]["end"]}
        found += [
            (f"{prefix}.{metric}.{field}", round(value, 4) if isinstance(value, float) else value)
            for field, value in fields.items()
            if value is not None
        ]
    verdict = "error" if "error" in record else "passed" if record["passed"] else "failed"
    return [*found, (f"{prefix}.verdict", verdict)]
