"""Search, as a reader uses it."""

import phone
import pytest
import search
from playwright.sync_api import expect
from serving import static_site
from spikebet_built import read_articles

pytestmark = [pytest.mark.browser, pytest.mark.book]


@pytest.fixture(scope="module")
def address(site):
    with static_site(site) as served:
        yield served


@pytest.fixture(scope="module")
def box(visiting, address):
    """A page whose search box is open, and whose model has loaded."""
    with visiting() as visit:
        page = visit(address + "book/departures.html")
        page.keyboard.press("Control+k")
        search.wait_for_meaning(page)
        yield page


def place(page, query, *sections):
    return search.rank(search.results(page, query), sections) or 99


@pytest.mark.parametrize(
    ("query", "section"),
    [
        ("goodness of fit", "14"),
        ("How long to record?", "07: How long to record for a verdict"),
        ("what is a martingale, anyway", "06: Martingales"),
        ("supermart", "06: Martingales"),
        ("overround", "02: Break it"),  # the glossary's word for a margin
        ("t test", "09: Why not a t-test?"),
    ],
)
def test_a_readers_words_find_their_section(box, query, section):
    assert place(box, query, section) <= 3


def test_a_word_that_the_book_lacks_finds_its_section_by_meaning(box):
    assert search.results(box, '"curriculum"') == []
    assert place(box, "curriculum", "teaching") == 1
    first = box.locator(".sb-found a").first
    assert first.locator("span").inner_text()
    assert box.request.get(first.get_attribute("href")).ok


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("kely", "kelly"),
        ("Breir", "brier"),
        ("find an arbbitrage", "find an arbitrage"),
        ("refrectory period", "refractory period"),
        ("laod_nwb", "load_nwb"),
    ],
)
def test_a_slip_of_the_fingers_is_corrected_openly(box, typed, meant):
    found = search.results(box, typed)
    expect(box.locator(".sb-found [role=status]")).to_have_text(f"Showing results for “{meant}”.")
    assert found == search.results(box, meant) != []


@pytest.mark.parametrize("query", ["wager", '"kely"'])  # "wager" is one slip from "water"
def test_a_word_that_was_meant_is_left_alone(box, query):
    search.results(box, query)
    expect(box.locator(".sb-found [role=status]")).not_to_contain_text("Showing")


def test_code_is_searched_but_stays_out_of_the_excerpts(box):
    assert place(box, "tempfile", "recipes: I have an NWB file") <= 3
    for query in ["tempfile", "fitted figures", "import spikebet"]:
        search.results(box, query)
        excerpts = box.locator(".sb-found a span").all_inner_texts()
        assert not [text for text in excerpts if "figures.fitted" in text or "from temp" in text]


def test_a_quoted_phrase_finds_only_the_sections_that_hold_it(box):
    titles = [title for _, title in search.results(box, '"no-bet zone"')]
    assert titles[0] == "When not to bet" and len(titles) < 4
    assert search.results(box, '"zone of no betting"') == []


@pytest.mark.parametrize(
    ("query", "entry"),
    [("load_nwb", "nwb.load_nwb"), ("sb.compare(counts)", "comparison.compare")],
)
def test_a_name_typed_as_code_comes_first(box, query, entry):
    assert search.results(box, query)[0] == ["api.html", entry]


def test_the_model_comes_only_after_a_search_and_moves_nothing_under_the_reader(visit, address):
    page, held = visit(address + "book/departures.html"), []
    fetched = page.evaluate("performance.getEntriesByType('resource').map(file => file.name)")
    assert not [name for name in fetched if "meaning" in name or "pagefind" in name]
    page.route("**/model.onnx", lambda route: held.append(route))
    page.keyboard.press("Control+k")
    with page.expect_request("**/model.onnx"):
        assert search.results(page, "curriculum") == []
    expect(page.locator(".sb-found")).to_contain_text("still loading")
    by_words = search.results(page, "curriculum design")
    page.keyboard.press("ArrowDown")
    first = page.locator(".sb-found a").first
    held[0].continue_()
    page.wait_for_selector("[data-meaning=ready]")
    page.wait_for_timeout(500)
    expect(first).to_be_focused()
    assert search.results(page, "curriculum design ") != by_words != []


def test_search_goes_by_words_if_the_model_is_broken(browser, address):
    with browser.new_page() as page:
        page.route("**/model.onnx", lambda route: route.fulfill(body="not a model"))
        page.goto(address + "book/departures.html")
        page.keyboard.press("Control+k")
        search.results(page, "curriculum")
        expect(page.locator(".sb-found")).to_contain_text("Try other words", timeout=30_000)
        assert place(page, "goodness of fit", "14") <= 3


def test_a_heading_finds_its_section(box, site):
    headings = [
        (heading.text, file)
        for file, article in read_articles(site).items()
        for heading in article.select("h2")[:2]
        if file[0].isdigit()
    ]
    lost = [text for text, file in headings if place(box, text, f"{file}: {text}") > 3]
    assert lost == [] and len(headings) >= 30


def test_odd_queries_do_no_harm(box):
    for query in ["<img src=x onerror=alert(1)>", '"', "α ≥ 1/20", "   ", "the " * 500]:
        search.results(box, query)
    assert box.locator(".sb-found img").count() == 0
    assert search.results(box, "qqqzzz") == []
    expect(box.locator(".sb-found")).to_contain_text("Nothing found")


def test_results_come_as_the_reader_types_and_lead_to_their_section(visit, address):
    page = visit(address + "book/departures.html", **phone.SCREEN, has_touch=True)
    page.evaluate(f"void {search.SAVE_DATA}")
    page.locator(".search-button__button:visible").first.tap()
    page.keyboard.type("no-bet zone")
    first = page.locator(".sb-found [data-query='no-bet zone'] a").first
    expect(first).to_contain_text("When not to bet")
    assert not [worker for worker in page.workers if "meaning" in worker.url]
    page.keyboard.press("ArrowDown")
    expect(first).to_be_focused()
    page.keyboard.press("Enter")
    page.wait_for_url(address + "book/03-kelly.html#when-not-to-bet")
    phone.settle(page)


def test_search_works_where_storage_is_blocked(visit, address):
    page = visit(address + "book/departures.html")
    page.add_init_script("""for (const name of ["localStorage", "sessionStorage"]) {
      Object.defineProperty(window, name, {configurable: true, get() { throw Error("blocked") }});
    }""")
    page.add_init_script(search.SAVE_DATA)
    page.reload()
    page.keyboard.press("Control+k")
    assert place(page, "goodness of fit", "14") <= 3
