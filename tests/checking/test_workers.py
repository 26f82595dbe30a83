"""Deadlines, the memory cap, crashes, and processes left behind, with tasks that misbehave on purpose."""

import importlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from lemmacheck.checking import check, tasks
from lemmacheck.checking.workers import Overdue, Stopped, Workers

TASKS = """
import os, signal, time
from lemmacheck.checking import tasks
from lemmacheck.checking.child import Allow

def pid():
    print("noise that must not reach the pipe")
    yield os.getpid()

def stuck_in_c(seconds):
    yield Allow(seconds)
    yield os.getpid()
    sum(range(10**15))

def announce_and_stick(path):
    yield Allow(600)
    with open(path + ".part", "w") as file:
        file.write(str(os.getpid()))
    os.replace(path + ".part", path)
    sum(range(10**15))

def crash():
    yield "before"
    os.kill(os.getpid(), signal.SIGSEGV)

def greedy():
    yield len(bytearray(400 << 20))

def greedy_in_arb():
    from flint import arb, ctx
    ctx.prec = 2**31 - 100
    yield str([arb(n).sqrt() for n in (2, 3, 5)])

def slow_to_start():
    time.sleep(1.5)
    yield Allow(1)
    yield "done"

def settle_one_link_then_stick(statement, indices, seconds, explain):
    yield from tasks.search_links(statement, indices[:1], 30, explain)
    yield Allow(0.2)
    sum(range(10**15))
"""
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="It relies on /proc and on RLIMIT_AS.")


@pytest.fixture(scope="module")
def misbehaving(tmp_path_factory):
    from lemmacheck.checking.workers import stop_spare_workers

    folder = tmp_path_factory.mktemp("tasks")
    (folder / "misbehaving.py").write_text(TASKS)
    # Workers take the path that their parent had when they started.
    stop_spare_workers()
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield importlib.import_module("misbehaving")


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_a_worker_is_reused(misbehaving):
    with Workers() as workers:
        (first,) = workers.run(misbehaving.pid)
        assert list(workers.run(misbehaving.pid)) == [first] != [os.getpid()]


def test_a_task_stuck_in_c_is_killed_and_the_next_one_runs(misbehaving):
    with Workers() as workers:
        running = workers.run(misbehaving.stuck_in_c, 1)
        stuck = next(running)
        with pytest.raises(Overdue):
            next(running)
        assert not is_running(stuck)
        assert list(workers.run(misbehaving.pid)) != [stuck]


def test_a_crash_keeps_what_was_reported(misbehaving):
    with Workers() as workers:
        running = workers.run(misbehaving.crash)
        assert next(running) == "before"
        with pytest.raises(Stopped, match="crashed"):
            next(running)


@linux_only
@pytest.mark.parametrize("task", ["greedy", "greedy_in_arb"])
def test_the_memory_cap_stops_a_task(misbehaving, task):
    with Workers(megabytes=256) as workers, pytest.raises(Stopped, match="memory"):
        list(workers.run(getattr(misbehaving, task)))


def test_starting_is_not_charged_to_the_deadline(misbehaving):
    with Workers() as workers:
        assert list(workers.run(misbehaving.slow_to_start)) == ["done"]


def test_links_settled_before_a_kill_are_kept(misbehaving, monkeypatch):
    monkeypatch.setattr(tasks, "search_links", misbehaving.settle_one_link_then_stick)
    result = check("0 <= x^2 <= x for 0 <= x <= 1")
    assert [link.verdict for link in result.links] == ["proved", "undecided"]
    assert result.verdict == "undecided"
    assert "deadline" in result.stopped


@linux_only
@pytest.mark.parametrize(("ending", "jobs"), [("SIGINT", 1), ("SIGINT", 2), ("SIGKILL", 2)])
def test_an_interrupted_or_killed_parent_leaves_no_process(misbehaving, tmp_path, ending, jobs):
    marks = [tmp_path / f"pid{number}" for number in range(jobs)]
    program = (
        "import signal, sys, misbehaving\n"
        "from lemmacheck.checking.workers import Workers\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "with Workers() as workers:\n"
        "    stick = lambda path: list(workers.run(misbehaving.announce_and_stick, path))\n"
        f"    list(workers.map(stick, sys.argv[1:] * 3, {jobs}))\n"
    )
    line = [sys.executable, "-c", program, *marks]
    with subprocess.Popen(line, cwd=Path(misbehaving.__file__).parent, stderr=subprocess.DEVNULL) as parent:
        try:
            assert eventually(lambda: all(mark.exists() for mark in marks))
            pids = [int(mark.read_text()) for mark in marks]
            assert all(map(is_running, pids))
            parent.send_signal(getattr(signal, ending))
            parent.wait(30)
            assert eventually(lambda: not any(map(is_running, pids)))
        finally:
            parent.kill()


def test_a_script_without_a_main_guard_may_check_from_threads_and_forks(tmp_path):
    (tmp_path / "script.py").write_text(
        "import concurrent.futures, multiprocessing, sys, lemmacheck\n"
        "print('once', flush=True)\n"
        "def verdict(bound):\n"
        "    return lemmacheck.check(f'x^2 >= {bound} for x real', seconds=30).verdict\n"
        "with concurrent.futures.ThreadPoolExecutor(2) as threads:\n"
        "    print(*threads.map(verdict, [0, 1]), flush=True)\n"
        "with multiprocessing.get_context('fork').Pool(1) as pool:\n"
        "    print(*pool.map(verdict, [1, 0]))\n"
        "print(verdict(0), {'numpy', 'sympy', 'z3'} & set(sys.modules))\n"
    )
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=120
    )
    assert done.stdout.splitlines() == ["once", "proved refuted", "refuted proved", "proved set()"]
