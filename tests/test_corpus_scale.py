"""Serial, parallel, resumed and Dask runs give the same table."""

import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest
import soundfile
from distributed import Client

from pytest_prosody import ProsodyError, Settings
from pytest_prosody.corpus import workers
from pytest_prosody.corpus.channels import Channel, Job
from speech import MALE, RATE, REPLY, samples

CHANNELS = 24


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    lines = ["audio,speaker,sex"]
    for index in range(CHANNELS):
        source, sex = [(REPLY, "female"), (MALE, "male")][index % 2]
        start = index * RATE // 3
        soundfile.write(folder / f"{index}.wav", samples(source)[start : start + 6 * RATE], RATE)
        lines.append(f"{index}.wav,speaker{index},{sex}")
    (folder / "m.csv").write_text("\n".join(lines))
    return folder


def start_build(corpus, run, *options, stderr=None):
    arguments = [
        "reference",
        "build",
        "m.csv",
        f"--output={run}/table.json",
        "--min-speakers=10",
        *options,
    ]
    command = [sys.executable, "-m", "pytest_prosody", *arguments]
    return subprocess.Popen(command, cwd=corpus, stdout=subprocess.PIPE, stderr=stderr, text=True)


def finished(corpus, run, process):
    process.communicate(timeout=300)
    assert process.returncode == 0
    return [(corpus / run / name).read_bytes() for name in ("table.json", "table.rows.csv")]


def journal(corpus, run):
    path = corpus / run / "table.journal"
    return [line for line in path.read_text().splitlines() if line] if path.exists() else []


def wait_for_rows(corpus, run, process):
    while len(journal(corpus, run)) < 4:
        assert process.poll() is None
        time.sleep(0.01)


@pytest.fixture(scope="module")
def serial(corpus):
    return finished(corpus, "serial", start_build(corpus, "serial", "--workers=1"))


def test_parallel(corpus, serial):
    assert finished(corpus, "parallel", start_build(corpus, "parallel", "--workers=2")) == serial


def test_a_killed_run_resumes_without_redoing_or_losing_rows(corpus, serial):
    with start_build(corpus, "resumed", "--workers=2") as process:
        wait_for_rows(corpus, "resumed", process)
        process.kill()
        process.communicate(timeout=60)  # Returns only once the workers have ended too.
    assert len(journal(corpus, "resumed")) < CHANNELS
    with (corpus / "resumed/table.journal").open("a") as file:
        file.write('["torn')
    assert finished(corpus, "resumed", start_build(corpus, "resumed")) == serial
    keys = [json.loads(line)[0] for line in journal(corpus, "resumed") if line.endswith("]")]
    assert len(keys) == len(set(keys)) == CHANNELS


@contextmanager
def dask_cluster(corpus, size):
    """Its address, its scheduler's process and its workers'."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:

        def start(program, *options):
            on_loopback = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
            command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *options]
            process = stack.enter_context(subprocess.Popen([*command, *on_loopback], cwd=corpus))
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", f"--port={port}")
        processes = [start("worker", address, "--nthreads=1", "--no-nanny") for _ in range(size)]
        with Client(address, timeout=60) as client:
            client.wait_for_workers(size, timeout=60)
        yield address, scheduler, processes


def test_dask_with_a_worker_killed_midway(corpus, serial):
    with dask_cluster(corpus, 2) as (address, _, processes):
        process = start_build(corpus, "dask", f"--scheduler={address}")
        wait_for_rows(corpus, "dask", process)
        processes[0].kill()
        assert len(journal(corpus, "dask")) < CHANNELS
        assert finished(corpus, "dask", process) == serial


def test_a_lost_scheduler_is_an_error_and_gives_no_table(corpus):
    with dask_cluster(corpus, 1) as (address, scheduler, _):
        process = start_build(corpus, "lost", f"--scheduler={address}", stderr=subprocess.PIPE)
        wait_for_rows(corpus, "lost", process)
        scheduler.kill()
        _, errors = process.communicate(timeout=120)
    assert process.returncode == 2
    assert "did not finish the work" in errors
    assert "skipped" not in errors
    assert [path.name for path in (corpus / "lost").iterdir()] == ["table.journal"]


def jobs(count, **channel):
    channels = [Channel(name=f"c{index}", speaker="s", **channel) for index in range(count)]
    return {each.name: Job(each, Settings(), ("speech_rate",), False) for each in channels}


@pytest.mark.parametrize("count", [1, 2])
def test_an_unexpected_exception_stops_serial_and_parallel_runs_alike(count):
    with pytest.raises(ProsodyError, match=r"Measuring c\d raised TypeError.*resume"):
        list(workers.run_jobs(jobs(2, words=Unreadable()), count, None))


class Unreadable:
    def __iter__(self):
        raise TypeError("a bug")


@pytest.mark.parametrize(("platform", "started"), [("win32", 61), ("linux", 64)])
def test_windows_gets_no_more_workers_than_it_allows(monkeypatch, platform, started):
    asked = []
    monkeypatch.setattr(workers, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(
        workers, "_processes", lambda count: asked.append(count) or ThreadPoolExecutor(1)
    )
    assert len(list(workers.run_jobs(jobs(70, words=[("hello", 0, 1)]), 64, None))) == 70
    assert asked == [started]
