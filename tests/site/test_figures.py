"""The book's figures, in every state of their sliders."""

import base64
import gzip
import json
import re
from itertools import product

import pytest

from spikebet.figures import ch02

PACKED = re.compile(r'class="sb-title">([^<]*).*?application/gzip">([^<]*)', re.DOTALL)
# A path that is one solid marker, in the viewport that clips it.
LONE_MARKER = re.compile(
    r'viewBox="(\d+) (\d+) (\d+) (\d+)"><path d="M(-?\d+) (-?\d+)[^M"]*"(?![^>]*opacity)'
)


@pytest.mark.book
def test_no_slider_takes_a_marker_out_of_its_panel(site):
    markers, lost = 0, set()
    for page in site.glob("book/*.html"):
        for figure in page.read_text(encoding="utf-8").split('class="sb-figure explorable')[1:]:
            title, packed = PACKED.search(figure).groups()
            layers = json.loads(gzip.decompress(base64.b64decode(packed)))["layers"]
            for found in LONE_MARKER.findall("".join(layers)):
                left, top, width, height, x, y = map(int, found)
                markers += 1
                if not (-1 <= x - left <= width + 1 and -1 <= y - top <= height + 1):
                    lost.add(title)
    assert markers > 100
    assert lost == {"One gain in every unit"}  # where an arrowhead takes the marker's place


@pytest.mark.parametrize("make", [ch02.your_trade, ch02.free_money])
def test_no_bar_is_cut_off_and_no_label_lies_on_its_bar(make):
    figure = make()
    for steps in product(*(range(len(slider.values)) for slider in figure.sliders.values())):
        figure.update(**figure.values(steps))
        for ax in (panel.ax for panel in figure.panels):
            low, high = ax.get_ylim()
            for bar, label in zip(ax.patches, ax.texts, strict=True):
                height, foot = bar.get_height(), label.get_position()[1]
                assert low <= height <= high
                assert max(height, 0) < foot < high - 0.07 * (high - low)


def test_the_printed_figure_leaves_the_winning_trade_to_the_reader():
    figure = ch02.your_trade()
    assert "free money" not in figure.frame(figure.still).readout
    assert "free money" in figure.frame([0, 0, 0]).readout
