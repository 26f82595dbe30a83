"""CPU time of each command and of the main public functions, on a small and a large input.

    python -m benchmarks.interfaces [WORD...]     # only the rows whose names hold one of the words

A time includes the worker processes. A command runs with `--jobs 1`, in a new folder with an empty cache.
The rows that say "wall time" are what a user waits with the default number of jobs.
"""

import os
import resource
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np
import sympy
from hypothesis import given, settings

import lemmacheck
from lemmacheck import clustering, manifolds, neighbors, sample_sizes
from lemmacheck.checking.workers import stop_spare_workers
from lemmacheck.latex import read_paper
from lemmacheck.strategies import points

Job = Callable[[], object]
SHAPES = (
    "exp({k}*x) >= 1 + {k}*x for x real",
    "log(1 + x/{k}) <= x/{k} for x >= 0",
    "x^2 + {k}^2*y^2 >= 2*{k}*x*y for x real, y real",
    "sqrt(a + {k}*b) <= sqrt(a) + sqrt({k}*b) for a >= 0, b >= 0",
    "(1 - p/{k})^n <= exp(-n*p/{k}) for 0 <= p <= 1, n integer, n >= 1",
    "1/(1 - x) <= 1 + 2*x for 0 <= x <= 1/{k}",
    "x^2 <= {k}*x for x >= 0",
    "log(n) <= sqrt(n)/{k} for n integer, n >= 1",
)
SHARPEN = "sqrt(1 - x) >= 1 - x/2 - c*x^2 for 0 <= x <= 1/2, 0 <= c <= 1"
# A job is repeated, and its best time taken, until it has used this many seconds or runs.
ENOUGH_SECONDS, MOST_RUNS = 2, 3


def claims(count: int) -> list[str]:
    """Distinct claims, of which three quarters are true."""
    return [SHAPES[index % len(SHAPES)].format(k=2 + index // len(SHAPES)) for index in range(count)]


def claims_file(count: int) -> str:
    Path(name := f"{count}.claims").write_text("\n".join(claims(count)))
    return name


def latex_file(count: int) -> Path:
    displays = (rf"Some prose. \[ x^2 + {k}^2 \ge 2 \cdot {k} x \]" for k in range(1, count + 1))
    (path := Path(f"{count}.tex")).write_text("\n".join([r"% lemmacheck: assume x real", *displays]))
    return path


def command(*arguments: str, status: int = 0, folder: str = ".", one_job: bool = True) -> Job:
    def run() -> None:
        line = [sys.executable, "-m", "lemmacheck", *arguments]
        if one_job and arguments[0] not in ("init", "sharpen"):
            line += ["--jobs", "1"]
        done = subprocess.run(line, cwd=folder, capture_output=True, text=True)
        if done.returncode != status:
            sys.exit(f"{arguments} gave the status {done.returncode}.\n{done.stderr}")

    return run


def cpu_seconds(job: Job) -> float:
    def used() -> float:
        # A worker's time is counted only once it has ended.
        stop_spare_workers()
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(usage.ru_utime + usage.ru_stime for usage in usages)

    start = used()
    job()
    return used() - start


def best(job: Job) -> float:
    times = [cpu_seconds(job)]
    while len(times) < MOST_RUNS and sum(times) < ENOUGH_SECONDS:
        times.append(cpu_seconds(job))
    return min(times)


def cached_check(count: int) -> float:
    check = command("check", claims_file(count), status=1)
    print(f"| `check`, first run | {count:,} claims | {cpu_seconds(check):.3g} |", flush=True)
    return best(check)


def cached_wait(count: int) -> float:
    check = command("check", claims_file(count), status=1, one_job=False)
    check()
    return min(timeit.repeat(check, number=1, repeat=MOST_RUNS))


def replay(count: int) -> float:
    command("check", claims_file(count), "--certificates", "out", status=1)()
    return best(command("replay", "out", status=1))


def in_study(*arguments: str, warm: bool = False) -> float:
    folder = tempfile.mkdtemp(dir=".")
    command("init", folder)()
    if warm:
        command("report", folder=folder)()
    return cpu_seconds(command(*arguments, folder=folder))


def draw_points(count: int) -> None:
    @settings(max_examples=count, deadline=None, database=None, derandomize=True)
    @given(points(SHAPES[4].format(k=2)))
    def look(point: dict) -> None:
        pass

    look()


def evaluate(count: int) -> float:
    Path("f.claims").write_text("f(d) := pi^(d/2) / gamma(d/2 + 1)")
    return best(partial(lemmacheck.load("f.claims").f, np.arange(count)))


def on_sphere(function: Callable[..., object], count: int, **options: float) -> float:
    cloud = manifolds.Sphere(2).sample(count, 0)
    function(cloud[:200], **options)  # compiles, or loads what was compiled
    return best(partial(function, cloud, **options))


def spectral(count: int) -> float:
    noise = np.random.default_rng(0).random((count, count))
    halves = np.arange(count) % 2
    return best(partial(clustering.spectral_split, noise + noise.T + (halves == halves[:, None])))


def mixture(count: int) -> float:
    rng = np.random.default_rng(0)
    cloud = rng.standard_normal((count, 20)) + 30 * np.eye(20)[rng.integers(4, size=count)]
    return best(lambda: clustering.robust_mixture_means(cloud, min_weight=0.2, rng=np.random.default_rng(0)))


def rows() -> Iterator[tuple[str, str, Callable[[], float]]]:
    def timed(job: Job) -> Callable[[], float]:
        return partial(best, job)

    def sizes(name: str, unit: str, measure: Callable[[int], float], *counts: int) -> Iterator:
        return ((name, f"{count:,} {unit}", partial(measure, count)) for count in counts)

    baseline = partial(subprocess.run, [sys.executable, "-c", "import sympy"], check=True)
    yield '`python -c "import sympy"`', "for comparison", timed(baseline)
    yield (
        "`check -c`",
        "one line, no cache",
        timed(command("check", "--no-cache", "-c", "exp(x) >= 1 + x for x real")),
    )
    yield from sizes("`check`, cached", "claims", cached_check, 200, 2000)
    yield from sizes("`check`, cached, wall time", "claims", cached_wait, 200, 2000)
    yield from sizes(
        "`check` on LaTeX",
        "displays",
        lambda n: best(command("check", "--no-cache", str(latex_file(n)))),
        10,
        100,
    )
    yield from sizes("`replay`", "certificates", replay, 8, 80)
    yield "`sharpen`", "one constant", timed(command("sharpen", "-c", SHARPEN, "--constant", "c"))
    yield "`init`", "the small study", lambda: cpu_seconds(command("init", "new"))
    yield "`init --example`", "the example", lambda: cpu_seconds(command("init", "new", "--example"))
    yield "`simulate`", "4,000 trials", partial(in_study, "simulate")
    yield "`simulate --full`", "200,000 trials", partial(in_study, "simulate", "--full")
    yield "`figures`", "the small study, trials stored", partial(in_study, "figures", warm=True)
    yield "`report`", "the small study, first run", partial(in_study, "report")
    yield (
        "`report --html`",
        "the small study, second run",
        partial(in_study, "report", "--html", "a.html", warm=True),
    )
    yield "`report --check`", "the small study", partial(in_study, "report", "--check", warm=True)
    x = sympy.Symbol("x")
    yield "`lemmacheck.check`", "a SymPy relation", timed(lambda: lemmacheck.check(sympy.exp(x) >= 1 + x))
    yield from sizes(
        "`check_all`", "claims", lambda n: best(lambda: list(lemmacheck.check_all(claims(n), jobs=1))), 8, 80
    )
    yield from sizes("`load`", "claims", lambda n: best(partial(lemmacheck.load, claims_file(n))), 200, 2000)
    yield from sizes(
        "`read_paper`", "displays", lambda n: best(partial(read_paper, latex_file(n))), 100, 1000
    )
    yield from sizes("a definition's values", "points", evaluate, 1000, 10_000)
    yield from sizes("`strategies.points`", "points", lambda n: best(partial(draw_points, n)), 30, 300)
    for gap in (0.1, 0.001):
        size = partial(sample_sizes.exact_sample_size, alpha=0.3 + gap, beta=0.3, delta=0.05)
        yield "`exact_sample_size`", f"a gap of {gap}", timed(size)
    yield from sizes(
        "`Torus.sample`", "points", lambda n: best(partial(manifolds.Torus().sample, n, 0)), 10**5, 10**6
    )
    for function, options in (
        (neighbors.ball_counts, {"radius": 0.05}),
        (neighbors.kth_neighbor_radius, {"k": 10}),
        (clustering.robust_single_linkage, {"k": 10, "alpha": 2**0.5}),
    ):
        yield from sizes(
            f"`{function.__name__}`", "points", partial(on_sphere, function, **options), 10**4, 10**5
        )
    yield from sizes("`spectral_split`", "rows", spectral, 200, 2000)
    yield from sizes("`robust_mixture_means`", "points in 20 dimensions", mixture, 1000, 10_000)


def main(words: list[str]) -> None:
    print("| Interface | Input | Seconds |\n|---|---|--:|")
    for name, size, measure in rows():
        if not words or any(word in f"{name} {size}" for word in words):
            with tempfile.TemporaryDirectory() as folder, chdir(folder):
                os.environ["LEMMACHECK_CACHE"] = str(Path(folder, "cache"))
                print(f"| {name} | {size} | {measure():.3g} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
