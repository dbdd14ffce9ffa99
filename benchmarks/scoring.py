"""Time spikebet beside other ways to score spike counts, on the same NumPy arrays.

    pip install --no-deps nlb_tools    # optional; its column is empty without it
    python benchmarks/scoring.py [--quick]

Prints Markdown. The full run takes a few minutes and about 8 GB of memory.
"""

import argparse
import importlib.util
import os
import platform
import tempfile
import time
import tracemalloc
from importlib.metadata import version
from pathlib import Path

import jax
import nemos
import numpy as np
from scipy import special, stats
from sklearn.metrics import mean_poisson_deviance

import spikebet as sb

CASES = [  # bins, units, and any way in which the data differ from the usual
    (10**3, 1),
    (10**4, 10),
    (10**6, 1),
    (10**5, 10),
    (31_250, 32),  # among the shapes that suit XLA best
    (10**4, 100),
    (2000, 500),
    (10**5, 100),
    (10**6, 100),
    (10**5, 10, "untuned"),
    (10**4, 100, "varying baseline"),
    (10**4, 100, "float32 model"),
    (10**4, 100, "float32"),
    (10**4, 100, "Fortran order"),
]
QUICK_CASES = [(10**3, 1), (10**6, 1), (10**4, 100)]
MEAN_COUNTS = {"sparse": 0.1, "dense": 5.0}
LN2 = np.log(2)
_log_likelihood = nemos.observation_models.PoissonObservations().log_likelihood


def simulate(mean, n_bins, n_units, variant=None):
    """Simulated counts, their true means, and each unit's mean count as the baseline."""
    rng = np.random.default_rng(0)
    drawn = min(n_bins, 10**7 // n_units)  # the largest size repeats its draws, to save time
    model = rng.gamma(2, mean / 2, (drawn, n_units))
    counts, model = (np.tile(x, (n_bins // drawn, 1)) for x in (rng.poisson(model), model))
    baseline = counts.mean(axis=0)
    if variant == "untuned":  # wealth stays near 1, which is the hard case for the first crossing
        counts = rng.poisson(mean, model.shape)
        baseline = counts.mean(axis=0)
        model = baseline * rng.lognormal(0, 0.02, model.shape)
    elif variant == "varying baseline":
        baseline = baseline * rng.lognormal(0, 0.1, model.shape)
    elif variant == "float32 model":
        model = model.astype(np.float32)
    elif variant == "float32":
        counts, model = counts.astype(np.float32), model.astype(np.float32)
    elif variant == "Fortran order":
        counts, model = np.asfortranarray(counts), np.asfortranarray(model)
    return counts, model, baseline


def nemos_gain(y, q, b, aggregate=lambda x: x):
    score = lambda mean: _log_likelihood(y, mean, aggregate_sample_scores=aggregate)  # noqa: E731
    return score(q) - score(b)


# XLA is quicker with one order of summing for some shapes and the other for others: both are timed.
NEMOS_BITS = [
    jax.jit(lambda y, q, b: nemos_gain(y, q, b).sum(0) / y.sum(0) / LN2),
    jax.jit(lambda y, q, b: nemos_gain(y, q, b, lambda x: x.sum(0)) / y.sum(0) / LN2),
]
NEMOS_PATH = jax.jit(lambda y, q, b: nemos_gain(y, q, b).cumsum(0))


def scipy_stats(y, q, b):
    return (stats.poisson.logpmf(y, q) - stats.poisson.logpmf(y, b)).sum(0) / y.sum(0) / LN2


def scipy_special(y, q, b):
    return (special.kl_div(y, b) - special.kl_div(y, q)).sum(0) / y.sum(0) / LN2


def scikit_learn(y, q, b):
    flat, null = y.ravel(), np.broadcast_to(b, y.shape).ravel()
    saved = mean_poisson_deviance(flat, null) - mean_poisson_deviance(flat, q.ravel())
    return saved / 2 / y.mean() / LN2


def nlb_tools(y, q, b):
    from nlb_tools.evaluation import bits_per_spike

    return bits_per_spike(q, y)


def our_bits(y, q, b):
    return sb.bits_per_spike(y, sb.Poisson(q), sb.Poisson(b))


def our_compare(y, q, b):
    return sb.compare(y, sb.Poisson(q), sb.Poisson(b), bin_size=0.05).bits_per_spike


def best_time(function, data, budget):
    """The least wall-clock time of the calls that fit in the budget, and the answer."""
    times, spent = [], 0.0
    while spent < budget or (len(times) < 3 and spent < 8 * budget):  # a first call may import
        start = time.perf_counter()
        answer = np.asarray(function(*data))
        times.append(time.perf_counter() - start)
        spent += times[-1]
    return min(times), answer


def measure(data, budget):
    """Seconds for each contender. Each answer is checked against ours."""
    spikes = data[0].sum(axis=0)
    pooled = np.sum(our_bits(*data) * spikes) / spikes.sum()

    narrow = data[1].dtype == np.float32  # which the peers do not widen

    def timed(function, to_bits=lambda answer: answer, bits=64):
        seconds, answer = best_time(function, data, budget)
        found = np.sum(to_bits(answer) * spikes) / spikes.sum()
        rtol, atol = (2e-2, 1e-5) if narrow or bits == 32 else (1e-9, 1e-12)
        np.testing.assert_allclose(found, pooled, rtol=rtol, atol=atol)
        return seconds

    row = {"bits_per_spike": timed(our_bits), "compare": timed(our_compare)}
    for bits in (32, 64):
        jax.config.update("jax_enable_x64", bits == 64)
        *totals, path = (f.lower(*data).compile() for f in (*NEMOS_BITS, NEMOS_PATH))
        row[f"nemos {bits}"] = min(timed(f, bits=bits) for f in totals)
        row[f"path {bits}"] = timed(path, lambda answer: answer[-1] / spikes / LN2, bits)
    # nlb_tools takes no baseline: it always uses each unit's mean count.
    comparable = importlib.util.find_spec("nlb_tools") and data[2].ndim == 1
    row["nlb_tools"] = timed(nlb_tools) if comparable else np.nan
    row["scipy.stats"], row["scipy.special"] = timed(scipy_stats), timed(scipy_special)
    row["scikit-learn"] = timed(scikit_learn)
    return row


def peak_mib(data):
    """The most that compare allocates at once, with the arrays in memory and memory-mapped."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("counts.npy", "model.npy")]
        for path, array in zip(paths, data, strict=False):
            np.save(path, array)
        peaks = []
        for mapped in (False, True):
            arrays = [np.load(path, mmap_mode="r") for path in paths] if mapped else data[:2]
            tracemalloc.start()
            our_compare(*arrays, data[2])
            peaks.append(tracemalloc.get_traced_memory()[1] / 2**20)
            tracemalloc.stop()
        del arrays  # Windows cannot delete a file that is mapped
    return peaks


def milliseconds(seconds):
    return "" if np.isnan(seconds) else f"{float(f'{1e3 * seconds:.3g}'):g}"


def print_table(header, rows):
    for row in (header, ["---"] * 2 + ["---:"] * (len(header) - 2), *rows):
        print("| " + " | ".join(row) + " |")
    print()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--quick", action="store_true", help="three sizes, fewer repeats")
    quick = parser.parse_args().quick
    peers = ["nemos 32", "nemos 64", "nlb_tools", "scipy.stats", "scipy.special", "scikit-learn"]
    bits_rows, compare_rows = [], []
    for n_bins, n_units, *variant in QUICK_CASES if quick else CASES:
        for kind, mean in MEAN_COUNTS.items():
            data = simulate(mean, n_bins, n_units, *variant)
            row = measure(data, budget=0.1 if quick else 0.25)
            case = [f"{n_bins:,} × {n_units}", ", ".join([kind, *variant])]
            ours = row["bits_per_spike"]
            ratios = np.nanmin([row[peer] for peer in peers]) / ours, row["nlb_tools"] / ours
            bits_rows.append(
                case
                + [milliseconds(row[name]) for name in ("bits_per_spike", *peers)]
                + ["" if np.isnan(ratio) else f"{ratio:.1f}" for ratio in ratios]
            )
            compare_rows.append(
                case
                + [milliseconds(row[name]) for name in ("compare", "path 32", "path 64")]
                + [f"{min(row['path 32'], row['path 64']) / row['compare']:.2f}"]
                + [f"{peak:.1f}" for peak in peak_mib(data)]
            )
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "jax", "nemos"))
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, "
          f"{libraries}. Times are milliseconds.\n")  # fmt: skip
    case = ["bins × units", "counts"]
    print_table([*case, "`bits_per_spike`", *peers, "× fastest", "× nlb_tools"], bits_rows)
    paths = ["nemos 32, cumulative", "nemos 64, cumulative"]
    print_table([*case, "`compare`", *paths, "× fastest", "MiB", "MiB, mapped"], compare_rows)


if __name__ == "__main__":
    main()
