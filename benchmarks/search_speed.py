"""How long a reader waits for search, from a local server and with an empty cache.

Usage: python benchmarks/search_speed.py [SITE_FOLDER]
"""

import gzip
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "scripts"))
import build_book
import chromium
import numpy as np
from playwright.sync_api import Page
from serving import static_site

QUESTIONS = ["can I stop my experiment early", "how many minutes of data do I need", "overfitting"]
_MILLISECONDS_TO_SHOW = """text => new Promise(resolve => {
  const [input, list] = ["input", "ol"].map(s => document.querySelector(`#pst-search-dialog ${s}`));
  const start = performance.now();
  const watcher = new MutationObserver(() => list.dataset.query === text && finish());
  const finish = () => (watcher.disconnect(), resolve(performance.now() - start));
  watcher.observe(list, {attributes: true});
  input.value = text;
  input.dispatchEvent(new Event("input"));
})"""


def keystrokes(page: Page) -> list[float]:
    typed = (text[:end] for text in QUESTIONS for end in range(1, len(text) + 1))
    return [page.evaluate(_MILLISECONDS_TO_SHOW, text) for text in typed]


if __name__ == "__main__":
    site = Path(sys.argv[1]).resolve() if sys.argv[1:] else build_book.SITE
    with chromium.launch() as browser, static_site(site) as root:
        page = browser.new_page()
        page.goto(f"{root}book/departures.html")
        page.keyboard.press("Control+k")
        print(f"first results: {page.evaluate(_MILLISECONDS_TO_SHOW, 'wealth'):.0f} ms")
        start = time.perf_counter()
        page.wait_for_selector("[data-meaning=ready]")
        print(f"the model is ready {time.perf_counter() - start:.1f} s later")
        median, high = np.percentile(keystrokes(page), [50, 95])
        print(f"a keystroke: median {median:.0f} ms, 95th percentile {high:.0f} ms")
    files = [path.read_bytes() for path in site.glob("_static/meaning/*")]
    plain, packed = sum(map(len, files)), sum(len(gzip.compress(file, 6)) for file in files)
    print(f"search by meaning: {plain / 1e6:.0f} MB, or {packed / 1e6:.0f} MB gzipped")
