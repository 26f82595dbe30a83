"""Robust mixture learning against four baselines, under four attacks.

Seven unit Gaussians, 40 apart, have weights from 0.3 down to 0.02, and 12% of the points are outliers near
a smallest group. The error is the largest distance from a true mean to the list; the floor is that of the
groups' own sample means. The full paper was not available: the algorithm's details and constants, the
baselines' settings and the attacks are reconstructions, and the figures are not the poster's.

The two-stage method gets only the weight floor, and its list is never cut. Each baseline is tuned with
hindsight for each attack: its list is cut to the 13 best supported entries (k + epsilon / w_min), and it is
reported at the setting with the least median error. A baseline ties if its median error is within 5% of the
two-stage method's.
"""

import numpy as np

from lemmacheck.clustering.mixture import baselines, list_decodable_means, robust_mixture_means
from lemmacheck.clustering.mixture.attacks import attacked_mixture
from lemmacheck.montecarlo import quantile
from simulations.mixture_trials import EPSILON, GROUPS, MIN_WEIGHT, problem_size, rates

CAP = round(rates.list_size(GROUPS, EPSILON, MIN_WEIGHT, 1))
OURS = "two-stage"
TIE = 0.05


def lists_by_setting(points, rng):
    """Return each method's candidates at each of its settings."""
    centers = {f"k = {k}": baselines.k_means(points, k=k, rng=rng) for k in (GROUPS + 1, GROUPS + 3, CAP)}
    # Two points of one group lie about sqrt(2 d) apart.
    radii = np.sqrt(2 * points.shape[1]) + np.array([-2.6, -1.9, -1.2, -0.3])
    clusters = baselines.dbscan_means(points, radii=radii)
    return {
        OURS: {"": robust_mixture_means(points, min_weight=MIN_WEIGHT, rng=rng)},
        "list decoding": {
            f"weight {weight:g}": list_decodable_means(points, weight, rng)[:CAP]
            for weight in (MIN_WEIGHT / 2, MIN_WEIGHT, 1.25 * MIN_WEIGHT)
        },
        "k-means": centers,
        "robust k-means": {
            name: baselines.robust_k_means(points, start, rng=rng) for name, start in centers.items()
        },
        "DBSCAN": {
            f"radius {radius:.1f}": means[:CAP] for radius, means in zip(radii, clusters, strict=True)
        },
    }


def trial(rng, *, attack, distance, n, dimension):
    sample = attacked_mixture(attack, rng=rng, n=n, dimension=dimension, distance=distance)
    found = [
        (method, setting, means)
        for method, settings in lists_by_setting(sample.points, rng).items()
        for setting, means in settings.items()
    ]
    return {
        "floor": sample.sampling_floor(),
        "methods": [method for method, _, _ in found],
        "settings": [setting for _, setting, _ in found],
        # An empty list counts as the centroid, so that every error is finite.
        "errors": [
            sample.errors(means if len(means) else sample.points.mean(axis=0)[None]).max()
            for *_, means in found
        ],
        "sizes": [len(means) for *_, means in found],
    }


def best_settings(sample):
    """Return each method's column of least median error."""
    methods, medians = sample["methods"][0], np.median(sample["errors"], axis=0)
    return {str(method): int(np.where(methods == method, medians, np.inf).argmin()) for method in methods}


def simulate(run):
    far = [{"attack": attack, "distance": 10} for attack in ("clusters", "line", "gaussian")]
    near = [
        {"attack": "near", "distance": distance}
        for distance in run.size([1, 2, 3, 4], full=[1, 1.5, 2, 2.5, 3, 4, 6])
    ]
    samples = run.trials(trial, [case | problem_size(run) for case in far + near], count=run.size(7, full=20))
    outcomes = {"wins": [], "ties": [], "losses": []}
    for sample in samples:
        attack, distance = sample.at["attack"], sample.at["distance"]
        name = f"near at {distance:g}" if attack == "near" else attack
        columns = best_settings(sample)
        ours = np.median(sample["errors"][:, columns[OURS]])
        floor = float(np.median(sample["floor"]))
        cells = {}
        for method, column in columns.items():
            error, size = quantile(sample["errors"][:, column]), quantile(sample["sizes"][:, column])
            setting = str(sample["settings"][0][column])
            run.record(
                "results",
                attack=attack,
                distance=distance,
                method=method,
                setting=setting,
                error=error,
                size=size,
                floor=floor,
            )
            cells[method] = f"{error.value:.2f} ({size.value:g})"
            if method != OURS:
                outcome = (
                    "ties"
                    if abs(error.value / ours - 1) <= TIE
                    else "wins"
                    if error.value > ours
                    else "losses"
                )
                outcomes[outcome].append(f"{method} ({name})")
        run.record("summary", attack=name, floor=round(floor, 2), **cells)
    run.show("summary", "Median worst error, with the median list size in brackets")
    run.note(
        f"At n = {samples[0].at['n']} and d = {samples[0].at['dimension']}, with "
        f"{len(samples[0])} draws an attack, "
        f"the two-stage method wins {len(outcomes['wins'])} pairings. "
        f"It ties with: {', '.join(outcomes['ties']) or 'none'}. It loses to: "
        f"{', '.join(outcomes['losses']) or 'none'}."
    )
