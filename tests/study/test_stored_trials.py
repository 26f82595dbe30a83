import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from lemmacheck.errors import LemmacheckError
from lemmacheck.montecarlo import Runner
from lemmacheck.study import Study

# Each call leaves its process id in calls.log. While `stall` exists, the second point never finishes.
EXPERIMENT = """
    import os, time
    from pathlib import Path

    from lemmacheck.montecarlo import grid
    from simulations.shift import shifted

    ROOT = Path(__file__).parents[1]

    def trial(rng, *, point):
        while point == 2 and (ROOT / "stall").exists():
            (ROOT / f"stalled-{os.getpid()}").touch()
            time.sleep(0.05)
        with open(ROOT / "calls.log", "a") as log:
            print(os.getpid(), file=log)
        return {"x": shifted(rng.random())}

    def simulate(run):
        for sample in run.trials(trial, grid(point=[1, 2]), count=run.size(20, full=30)):
            for x in sample["x"]:
                run.record("draws", x=x)
"""


@pytest.fixture(autouse=True)
def experiment(write):
    write("simulations/draws.py", EXPERIMENT)
    write("simulations/shift.py", "from offset import OFFSET\ndef shifted(x): return x + OFFSET")
    write("offset.py", "OFFSET = 0")


def simulate(root, *, full=False, stored=True, **options):
    """Return the draws, and the process of each trial that ran."""
    log = root / "calls.log"
    log.write_text("")
    runner = Runner(store=root / ".lemmacheck" if stored else None, **options)
    draws = Study(root, runner, full=full).table("draws", "draws")["x"].tolist()
    return draws, [int(line) for line in log.read_text().split()]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def test_stored_trials_are_reused_and_extended(root):
    first, calls = simulate(root)
    assert len(calls) == 40
    assert simulate(root) == (first, [])
    longer, calls = simulate(root, full=True)
    assert len(calls) == 20
    assert longer == simulate(root, full=True, stored=False)[0]


def test_another_seed_is_not_served_from_the_store(root):
    assert not set(simulate(root)[0]) & set(simulate(root, seed=1)[0])


@pytest.mark.parametrize("name", ["simulations/draws.py", "bounds/a.claims", "simulations/data.csv"])
def test_changing_what_trials_may_read_runs_them_again(root, write, name):
    simulate(root)
    write(name, EXPERIMENT + "    # edited")
    assert len(simulate(root)[1]) == 40


def test_editing_another_experiment_keeps_the_trials(root, write):
    simulate(root)
    write("simulations/other.py", "def simulate(run): ...")
    assert simulate(root)[1] == []


def test_a_damaged_store_is_rebuilt(root):
    expected, _ = simulate(root)
    (root / ".lemmacheck" / "draws.sqlite").write_bytes(b"not a database" * 1000)
    assert simulate(root)[0] == expected


def test_workers_agree_with_one_process_and_notice_an_indirect_edit(root, write):
    expected, _ = simulate(root, stored=False)
    draws, calls = simulate(root, jobs=2)
    assert draws == expected
    assert os.getpid() not in calls
    write("offset.py", "OFFSET = 1")
    assert simulate(root, jobs=2)[0] == [x + 1 for x in expected]
    assert simulate(root, stored=False)[0] == [x + 1 for x in expected]


def test_progress_counts_every_trial(root):
    seen = []
    simulate(root, progress=lambda *state: seen.append(state))
    assert seen == [("draws", done, 40) for done in range(41)]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_killed_run_resumes_and_leaves_no_worker(root, jobs):
    (root / "stall").touch()
    program = f"""
from pathlib import Path
from lemmacheck.montecarlo import Runner
from lemmacheck.study import Study
runner = Runner(jobs={jobs}, store=Path(".lemmacheck"), progress=lambda _, done, total: print(done))
Study(".", runner).simulate("draws")
"""
    command = [sys.executable, "-u", "-c", program]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            while int(process.stdout.readline()) < 10:
                pass
            wait_until(lambda: list(root.glob("stalled-*")))
        finally:
            process.kill()
    assert process.returncode == -signal.SIGKILL
    stalled = [path.name.partition("-")[2] for path in root.glob("stalled-*")]
    wait_until(lambda: not any(map(is_running, stalled)))

    (root / "stall").unlink()
    resumed, calls = simulate(root)
    assert 20 <= len(calls) <= 30
    assert resumed == simulate(root, stored=False)[0]


def test_dask_gives_the_same_trials_and_refuses_other_code(root, write):
    distributed = pytest.importorskip("distributed", reason="needs the dask extra")
    expected, _ = simulate(root, stored=False)
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        address = cluster.scheduler_address
        draws, calls = simulate(root, scheduler=address)
        assert draws == expected
        assert os.getpid() not in calls

        write("offset.py", "OFFSET = 1")
        assert simulate(root, scheduler=address)[0] == [x + 1 for x in expected]

        write("offset.py", "OFFSET = 2")
        with pytest.raises(LemmacheckError, match="other code"):
            simulate(root, scheduler=address, progress=lambda *_: write("offset.py", "OFFSET = 3"))
