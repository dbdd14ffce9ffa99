"""Mistakes that concern one function, and so are not in test_input_checks.py's table."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from pynwb import TimeSeries
from scipy import stats
from test_nwb_schema import TIME, make, trains

import spikebet as sb
from spikebet import Poisson

Y = np.random.default_rng(0).poisson(1.0, 300)
X = np.linspace(0, 1, 300)
TRIALS = Y.reshape(10, 30)


class Diverged:
    def fit(self, features, counts):
        return self

    def predict(self, features):
        return np.full(len(features), np.nan)


class Unfinished(Poisson):
    def __init__(self):
        pass


def on(*dims):
    return xr.DataArray(np.ones((3,) * len(dims)), dims=dims)


def load(data=TIME, **options):
    series = TimeSeries(name="s", data=data, unit="V", **({"timestamps": TIME} | options))
    return sb.nwb.load_nwb(make(trains(2, [(0, 10)]), series), series="s")


MISTAKES = {
    "family must be 'poisson' or 'bernoulli'": lambda: sb.fit_glm(X, Y, family="gaussian"),
    "spacing must be 'log' or 'linear'": lambda: sb.history.lag_basis(20, spacing="even"),
    "angle_unit must be 'radians' or 'degrees'": lambda: sb.recording.Session(
        [X], [0], ["adn"], X, X, [(0, 1)], angle_unit="turns"
    ).binned(0.1),
    "angle has 299 values for 300 times": lambda: sb.recording.Session(
        [X], [0], ["adn"], X, X[1:], [(0, 1)]
    ).binned(0.1),
    "fano must be at least 1": lambda: sb.simulate.spikes(X, fano=0.5),
    "train must list some of the 300 bins": lambda: sb.games.tuning_game(X, Y, [400], [0]),
    "windows must be shorter": lambda: sb.history.fit_ladder(Y > 0, X, [1], history_window=300),
    "leave out the height": lambda: sb.models.bump_features(np.c_[X, X, X]),
    "but reference 2": lambda: sb.models.bump_features(X, reference=np.c_[X, X]),
    "missing in every bin": lambda: sb.models.bump_features(X * np.nan),
    "has no variable": lambda: sb.fit_glm({}, Y),
    r"variables are \['x'\]": lambda: sb.fit_glm({"x": X}, Y).effect("y", X),
    "the fit had 1 features": lambda: sb.fit_glm(X, Y).predict(np.c_[X, X]),
    "already called 'history'": lambda: sb.cross_validate(Y, {"history": X}, history=2, bin_size=1),
    "predicted NaN": lambda: sb.cross_validate(Y, X, estimator=Diverged()),
    "dict of features by name": lambda: sb.population.contributions(Y, X),
    "one value a test": lambda: sb.population.adjust_p_values([[0.1, 0.2]]),
    "data come first": lambda: sb.compare(Poisson(1), Poisson(2), Y),
    "axes must be a string": lambda: sb.compare(TRIALS, Poisson(1), Poisson(2), axes=(0, 1)),
    "NaN among its labels": lambda: sb.compare(Y, Poisson(1), Poisson(2), epochs=X * np.nan),
    "must pass its parameters": lambda: sb.compare(Y, Unfinished(), Poisson(2)),
    "as many axes as counts has": lambda: sb.compare(
        TRIALS, stats.Normal(mu=np.ones(10)), stats.Normal(), axes="unit time"
    ),
    r"has dimensions \('place',\), but counts": lambda: sb.compare(
        on("time"), Poisson(on("place")), Poisson(2)
    ),
    "Give both the same dimensions": lambda: sb.scoring.log_score(on("day"), on("place")),
    "some labels repeat": lambda: sb.scoring.log_score(
        pd.Series(0.5, list("aab")), pd.Series(1, list("aba"))
    ),
    "at least one round": lambda: sb.first_crossing([]),
    "must be a Poisson forecast": lambda: sb.evidence.conditional_log_e_value(Y, 1.0),
    "two or more samples of numbers": lambda: load(["on"] * len(TIME)),
    "no timestamps, and a rate of 0 Hz": lambda: load(timestamps=None, rate=0.0),
}


@pytest.mark.filterwarnings("ignore:Timeseries has a rate of 0.0 Hz")
@pytest.mark.parametrize("cause", MISTAKES)
def test_the_message_names_the_cause(cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        MISTAKES[cause]()


def test_a_series_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("spikebet.nwb.signals._MAX_TIMESTAMPS", 999)
    with pytest.raises(ValueError, match="1,000 timestamps, past the limit of 999"):
        load()
    for most, cause in (900, "values in the wanted times"), (100, "Use longer bins"):
        monkeypatch.setattr("spikebet.nwb.signals.MAX_VALUES", most)
        with pytest.raises(ValueError, match=cause):
            load(timestamps=None, rate=100.0)
