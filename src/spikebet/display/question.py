"""An exercise whose answer is a number."""

import json
import math
from collections.abc import Iterable, Mapping
from html import escape
from itertools import combinations
from typing import Any

import numpy as np

from .feedback import Feedback
from .grading import BLANK, RIGHT
from .host import is_static

_MOST_FIGURES = 6  # of a rounding that is listed; a longer one is well within the tolerance
_NEAR = 0.05


def _places(value: float, figures: int) -> int:
    """The decimal places that show `value` to so many significant figures."""
    return figures - 1 - int(f"{value:e}".partition("e")[2])


def _roundings(value: float, places: Iterable[int]) -> list[float]:
    """`value` rounded to each number of decimal places. A tie may go either way."""
    nudged = (value * (1 - 1e-12), value * (1 + 1e-12))
    return sorted({round(number, place) for place in places for number in nudged})


class Question:
    """A question whose answer is a number. Shown in a cell, it is a box to type in.

    Any correct rounding is right, given two significant figures or else the `decimals` asked for.
    So is any number within a relative `tolerance`, which allows for rounding along the way.
    `mistakes` maps a message to the wrong number that earns it. `hint` meets any other number.
    The reader may type the `unit` after the number.

    >>> bits = Question("Gain (bits)", 3.585, mistakes={"Nats.": 2.485}, hint="Take a log.")
    >>> bits.check(2.5), bits.check(3.6), bits.check(2.485 / 0.693), bits.check(3.52).status
    (✗ Nats., ✓ That's right., ✓ That's right., 'wrong')
    """

    def __init__(
        self,
        label: str,
        answer: float,
        *,
        mistakes: Mapping[str, float],
        hint: str,
        decimals: int | None = None,
        unit: str = "",
        tolerance: float = 2.5e-3,
    ) -> None:
        self.label, self.answer, self.mistakes, self.hint = label, answer, mistakes, hint
        self.unit, self.decimals = unit, decimals
        self.otherwise = f"Not yet. {hint}"
        # The whole rule is laid out in these tables, which the page's script only looks up.
        self.roundings: list[tuple[float, float, str]] = []  # as written, its error, the message
        self.ranges: list[tuple[float, float, str]] = []  # low, high, the message
        # Arithmetic may leave 1e-17 where it means 0.
        targets = {
            message: 0.0 if abs(value) < 1e-14 else float(value)
            for message, value in {RIGHT: answer, **mistakes}.items()
        }
        for message, value in targets.items():
            if not math.isfinite(value):
                raise ValueError(f"{label!r}: {value} cannot be typed as an answer.")
            fewest = _places(value, 2) if decimals is None or message != RIGHT else decimals
            most = max(fewest, _places(value, _MOST_FIGURES))
            self._add_roundings(value, range(fewest, most + 1), message)
            slack = max(abs(value) * tolerance, 1e-9)
            if decimals is not None:  # the last place that was asked for must be right
                slack = min(slack, 0.5 * 10.0**-decimals if decimals else 1e-9)
            self.ranges.append((value - slack, value + slack, message))
        for (low, high, one), (other_low, other_high, other) in combinations(self.ranges, 2):
            if low <= other_high and other_low <= high:
                raise ValueError(f"{label!r}: one number would earn both {one!r} and {other!r}.")

        # Last, so that the answer and the named mistakes are found first.
        value = targets[RIGHT]
        asked = "two significant figures" if decimals is None else f"{decimals} decimal places"
        too_few = range(_places(value, 1), _places(value, _MOST_FIGURES))
        self._add_roundings(value, too_few, f"That is rounded too far. Give at least {asked}.")
        close = f"Close. Check your rounding, and round only at the end. If that is not it: {hint}"
        self.near = (value - abs(value) * _NEAR, value + abs(value) * _NEAR, close)
        for message, value in targets.items():
            if self._look_up(value) == RIGHT != message:
                raise ValueError(f"{label!r}: {value} is the answer rounded. Ask for `decimals`.")

    def _add_roundings(self, value: float, places: range, message: str) -> None:
        self.roundings += [(near, abs(near - value), message) for near in _roundings(value, places)]

    def _look_up(self, number: float) -> str:
        number = float(f"{number:.12g}")  # without the noise of binary arithmetic
        exact = [(near, near, message) for near, _, message in self.roundings]
        rows = [self.ranges[0], *exact, *self.ranges, self.near]  # whatever is right comes first
        return next((text for low, high, text in rows if low <= number <= high), self.otherwise)

    def check(self, attempt: Any) -> Feedback:
        try:
            value = np.asarray(attempt).item()
            if value in (None, ..., ""):
                return Feedback("blank", f"{BLANK} Put in a number, and run the cell again.")
            message = self._look_up(float(value))
        except (TypeError, ValueError, OverflowError):
            quotes = ", without quotes or a unit" if isinstance(attempt, str) else ""
            message = f"The answer is a single number{quotes}."
        return Feedback("right" if message == RIGHT else "wrong", message)

    def html(self) -> str:
        tables = ("roundings", "ranges", "near", "otherwise", "unit")
        key = {name: getattr(self, name) for name in tables}
        return (
            '<form class="sb-question tex2jax_ignore mathjax_ignore" '
            f'data-key="{escape(json.dumps(key))}"><label><span>{escape(self.label)}</span> '
            '<input type="text" size="14" autocomplete="off" autocapitalize="off" '
            'autocorrect="off" spellcheck="false"></label>'
            '<button type="submit">Check</button><p class="sb-feedback" aria-live="polite"></p>'
            "</form>"
        )

    def _repr_mimebundle_(self, **_: Any) -> Any:
        text = {"text/plain": f"{self.label}: pass your answer to this question's .check()"}
        if is_static():
            return {"text/html": self.html()} | text
        from .answer_box import AnswerBox

        bundle: Any = AnswerBox(html=self.html())._repr_mimebundle_()
        return bundle[0] | text, bundle[1]  # Colab picks its widget manager by the metadata
