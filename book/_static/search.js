// The search box: show results as the reader types. ranking.js finds them, and loads at the first letter.
(() => {
  const dialog = document.querySelector("#pst-search-dialog");
  const [input, status, list] = ["input", "[role=status]", "ol"].map((s) => dialog.querySelector(s));
  const root = new URL(document.documentElement.dataset.content_root, location.href);
  const ranking = () => import(new URL("_static/ranking.js", root));

  function row({ url, meta, excerpt, passage }) {
    const item = document.createElement("li");
    item.innerHTML = `<a><b></b><small></small><span>${excerpt ?? ""}</span></a>`; // Pagefind escapes it
    if (!excerpt) item.querySelector("span").textContent = passage;
    item.querySelector("a").href = new URL(url, root);
    item.querySelector("b").textContent = meta.title;
    item.querySelector("small").textContent = meta.page === meta.title ? "" : meta.page;
    return item;
  }

  function message(found, text) {
    if (!found) return "Search could not load. It needs the site to be served, as by “make serve”.";
    if (found.query !== text) return `Showing results for “${found.query}”.`;
    if (found.sections.length || !text.trim()) return "";
    if (dialog.dataset.meaning === "loading") return "Nothing found yet. Search by meaning is still loading.";
    return "Nothing found. Try other words.";
  }

  let showing;
  async function startMeaning() {
    dialog.dataset.meaning = navigator.connection?.saveData ? "off" : "loading";
    if (dialog.dataset.meaning === "off") return;
    (await ranking()).loadMeaning((state) => {
      dialog.dataset.meaning = state;
      showing = showing.then(() => show(input.value, { unasked: true }));
    });
  }

  async function show(text, { unasked } = {}) {
    const found = await ranking().then(({ find }) => find(text)).catch(() => {});
    const isBeingRead = list.matches(":hover, :focus-within") || list.parentNode.scrollTop;
    if (text !== input.value || (unasked && isBeingRead)) return;
    if (found && !dialog.dataset.meaning) startMeaning();
    list.replaceChildren(...(found?.sections ?? []).map(row));
    list.parentNode.scrollTop = 0;
    list.dataset.query = text;
    status.textContent = message(found, text);
  }
  input.addEventListener("input", () => (showing = show(input.value)));

  input.form.addEventListener("submit", async (event) => {
    event.preventDefault();
    await showing;
    list.querySelector("a")?.click();
  });
  list.addEventListener("click", () => dialog.close()); // a result may be on this page
  dialog.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const stops = [input, ...list.querySelectorAll("a")];
    stops[stops.indexOf(document.activeElement) + step]?.focus();
  });
})();
