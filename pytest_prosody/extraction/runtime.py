"""ONNX Runtime sessions that share the machine with the code under test."""

import os
from pathlib import Path
from threading import Lock
from typing import Any

from pytest_prosody.errors import ModelError

_STARTING = Lock()
_NO_TELEMETRY = "ORT_DISABLE_TELEMETRY"


def open_session(path: Path, threads: int) -> Any:
    # ONNX Runtime uploads usage events unless this is set at the moment that it starts.
    with _STARTING:
        was_set = _NO_TELEMETRY in os.environ
        os.environ.setdefault(_NO_TELEMETRY, "1")
        try:
            return _open_session(path, threads)
        finally:
            if not was_set:
                del os.environ[_NO_TELEMETRY]


def _open_session(path: Path, threads: int) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Every piece has another length, so a plan kept per length only grows.
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors have no other base.
        raise ModelError(
            f"{path} cannot be loaded ({error}). If it is damaged, delete its folder and run again."
        ) from None
