"""When a run was made, and on which commit."""

import os
import subprocess
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

_CI_VARIABLES = ("GITHUB_SHA", "CI_COMMIT_SHA", "CIRCLE_SHA1", "BUILD_SOURCEVERSION", "GIT_COMMIT")


def run_time() -> datetime:
    return datetime.now(UTC).replace(second=0, microsecond=0)


def commit_of(root: Path) -> str | None:
    """Git knows what is checked out. A job that has only the files is told by its CI."""
    with suppress(OSError, subprocess.SubprocessError):
        command = ["git", "rev-parse", "HEAD"]
        found = subprocess.run(command, cwd=root, capture_output=True, check=True, timeout=10)
        return found.stdout.decode()[:10]
    return next((os.environ[name][:10] for name in _CI_VARIABLES if os.environ.get(name)), None)
