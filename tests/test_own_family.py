"""A family written by a user, as in docs/developing.md, and the slips that could make it win."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import spikebet as sb
from spikebet.forecasts import NON_NEGATIVE, PROBABILITY

COUNTS = np.random.default_rng(0).poisson(0.5, (400, 2))


class Switching(sb.Forecast):
    def __init__(self, on, off):
        super().__init__(on=(on, NON_NEGATIVE), off=(off, PROBABILITY))

    def logpmf(self, y, on, off):
        return np.log((1 - off) * stats.poisson.pmf(y, on) + off * (y == 0))

    def expected(self, on, off):
        return (1 - off) * on


class Unnormalised(Switching):
    def logpmf(self, y, on, off):
        return np.log(stats.poisson.pmf(y, on) + off * (y == 0))


class Swapped(Switching):
    def logpmf(self, y, off, on):
        return super().logpmf(y, on, off)


class WrongMean(Switching):
    def expected(self, on, off):
        return on


class Capped(Switching):
    def logpmf(self, y, on, off):
        return stats.binom.logpmf(y, 9, self.expected(on, off) / 9)

    def support(self, on, off):
        return 0 * on, 9 + 0 * on


def test_never_off_it_is_poisson_with_labels_and_gaps():
    counts = pd.DataFrame(COUNTS, columns=["a", "b"]).mask(COUNTS == 3)
    means = pd.Series({"b": 0.4, "a": 0.7})
    ours, theirs = (
        sb.compare(counts, f, sb.Poisson(1)) for f in (Switching(means, 0), sb.Poisson(means))
    )
    assert_allclose([ours.log_ratio, ours.p_value], [theirs.log_ratio, theirs.p_value])


@pytest.mark.parametrize(
    ("family", "message"),
    [(Unnormalised, "add up to 1.3,"), (Swapped, "in that order"), (WrongMean, "mean of 0.35")],
)
def test_a_slip_is_refused_on_either_side(family, message):
    for sides in (family(0.5, 0.3), sb.Poisson(0.5)), (sb.Poisson(0.5), family(0.5, 0.3)):
        with pytest.raises((TypeError, ValueError), match=message):
            sb.compare(COUNTS, *sides)


def test_a_slip_that_shows_in_one_unit_only_is_refused():
    with pytest.raises(ValueError, match="add up to 1.3,"):
        sb.compare(COUNTS, Unnormalised(0.5, [0, 0.3]), sb.Poisson(0.5))


def test_a_family_that_rules_counts_out_cannot_win():
    assert (sb.compare(COUNTS, Switching(0.5, 0), sb.Poisson(2)).verdict == "model").all()
    assert (sb.compare(COUNTS, Capped(0.5, 0), sb.Poisson(2)).verdict == "undecided").all()


def test_a_parameter_needs_its_allowed_values():
    with pytest.raises(TypeError, match="on=.values, NON_NEGATIVE"):
        sb.Forecast.__init__(Switching(1, 0), on=np.ones(2))


class ByOverallMean(Switching):
    """Its formula is 0 / 0 at a mean above zero for a cell that is always off."""

    def logpmf(self, y, on, off):
        return super().logpmf(y, np.where(on == 0, 0, on / (1 - off)), off)

    def expected(self, on, off):
        return on


def test_only_the_parameters_that_some_bin_has_together_are_tried():
    on = np.arange(400) % 2
    model = ByOverallMean(on * 1.0, np.where(on, 0.3, 1.0))
    result = sb.compare(COUNTS[:, 0] * on, model, sb.Poisson(0.25))
    assert np.isfinite(result.log_ratio)
    with pytest.raises(ValueError, match="gives NaN for a count of"):
        sb.compare(COUNTS[:, 0], ByOverallMean(1.0, 1.0), sb.Poisson(0.25))


def test_too_large_a_sum_is_refused_at_a_large_mean_too():
    with pytest.raises(ValueError, match="add up to 1.1,"):
        sb.compare(COUNTS + 1500, Unnormalised(1500, 0.1), sb.Poisson(1500))
    assert sb.compare(COUNTS + 1500, Switching(1500, 0.1), sb.Poisson(1500)).bins.all()


class Generous(Switching):
    def logpmf(self, y, on, off):
        return super().logpmf(y, on, off) + 1e-4


def test_a_small_excess_is_refused_since_it_adds_up_over_the_bins():
    with pytest.raises(ValueError, match="add up to 1.0001,"):
        sb.compare(COUNTS, Generous(0.5, 0), sb.Poisson(0.5))


def test_the_check_reads_a_long_test_in_pieces_and_to_its_end():
    on, off = np.full((2, 1_000_000), [[0.5], [0.0]])
    off[-1] = 0.3
    tracemalloc.start()
    with pytest.raises(ValueError, match="add up to 1.3,"):
        sb.compare(np.broadcast_to(0, on.shape), Unnormalised(on, off), sb.Poisson(0.5))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * on.nbytes  # less than one copy of the parameters
