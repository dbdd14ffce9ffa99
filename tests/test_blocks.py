import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import case
from scipy import stats

import spikebet as sb
from spikebet.blocks import MAX_BLOCKS, block_edges, block_interval, merge_blocks


@pytest.mark.parametrize("name", ["block_interval", "block_interval_spans_zero"])
def test_reference_interval_and_its_image_in_time(name):
    inputs, expected = case(name)
    low, high = block_interval(
        inputs["log_ratio_per_bin"], blocks=inputs["blocks"], alpha=1 - inputs["confidence"]
    )
    assert [low, high] == pytest.approx(expected["interval"])
    seconds = sb.time_to_significance([high, low], inputs["bin_seconds"], inputs["alpha"])
    assert list(seconds) == pytest.approx(expected["seconds_to_significance_interval"])


def test_interval_is_scipys_on_the_block_means():
    gain = np.random.default_rng(0).normal(size=(60, 3))
    expected = stats.ttest_1samp(gain.reshape(6, 10, 3).mean(axis=1), 0).confidence_interval(0.9)
    np.testing.assert_allclose(block_interval(gain, blocks=6, alpha=0.1), expected)


@pytest.mark.parametrize(
    ("gain", "blocks"), [([1, np.nan, 2], 2), ([1, 2, 3], 1), ([1, 2, 3], 4), ([1, 2, 3], 2.5)]
)
def test_interval_refuses_bad_input(gain, blocks):
    with pytest.raises(ValueError, match="must be"):
        block_interval(gain, blocks=blocks)


@given(st.integers(1, 10**9))
def test_edges_are_even(n_bins):
    edges = block_edges(n_bins)
    sizes = np.diff(edges)
    assert (edges[0], edges[-1]) == (0, n_bins)
    assert sizes.min() >= 1 and np.ptp(sizes) <= 1 and len(sizes) <= MAX_BLOCKS


@given(st.lists(st.integers(1, 30) | st.integers(1, 5000), min_size=1, max_size=300))
def test_a_block_is_whole_trials_or_part_of_one_long_one(lengths):
    bounds = np.cumsum([0, *lengths])
    edges = block_edges(bounds[-1], bounds[:-1])
    assert (edges[0], edges[-1]) == (0, bounds[-1]) and len(edges) - 1 <= MAX_BLOCKS
    for start, stop in zip(edges[:-1], edges[1:], strict=True):
        assert start < stop
        if start not in bounds or stop not in bounds:
            trial = np.searchsorted(bounds, start, side="right") - 1
            assert stop <= bounds[trial + 1] and lengths[trial] > bounds[-1] / 20


def test_starts_outside_the_data_are_refused():
    with pytest.raises(ValueError, match="starts"):
        block_edges(10, [0, 11])


def test_merging_follows_each_units_own_bins():
    bins = np.array([[1, 0], [1, 0], [1, 9], [1, 0], [1, 0], [1, 3]])
    values = bins * np.arange(6)[:, None]
    merged_bins, merged = merge_blocks(3, bins, values)
    assert merged_bins.tolist() == [[2, 9], [2, 3], [2, 0]]
    assert merged.tolist() == [[1, 18], [5, 15], [9, 0]]


@pytest.mark.parametrize("alike", [True, False])
def test_many_units_merge_as_each_would_alone(alike):
    rng = np.random.default_rng(0)
    bins = rng.integers(0, 4, (30, 1 if alike else 70)) * np.ones(70, int)
    values = bins * rng.normal(size=bins.shape)
    values[bins[:, 0].argmax(), 0] = -np.inf
    for parts in (8, 40):
        alone = [merge_blocks(parts, bins[:, [u]], values[:, [u]]) for u in range(70)]
        np.testing.assert_allclose(merge_blocks(parts, bins, values), np.concatenate(alone, axis=2))
