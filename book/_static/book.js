// Mends to the theme.

// What scrolls sideways must be reachable by keyboard, and must say that it does. The
// theme marks code only when the page loads, before a solution's cells take their real width.
const scrollWatcher = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    const scrolls = target.scrollWidth > target.clientWidth + 1;
    target.tabIndex = scrolls ? 0 : -1;
    requestAnimationFrame(() => target.classList.toggle("sb-scrolls", scrolls));
  }
});

function markWhatScrolls() {
  scrollWatcher.disconnect();
  const wide = ".solution pre, .cell_output pre, .bd-article table, div.math > mjx-container";
  for (let box of document.querySelectorAll(wide)) {
    while (box && !/auto|scroll/.test(getComputedStyle(box).overflowX)) box = box.parentElement;
    if (box?.closest(".bd-article")) scrollWatcher.observe(box);
  }
}

// MathJax breaks lines for the width that it finds, so a turned phone needs them broken afresh.
function refitFormulas(article) {
  let width = article.clientWidth;
  let waiting;
  new ResizeObserver(() => {
    clearTimeout(waiting);
    waiting = setTimeout(async () => {
      if (article.clientWidth === width) return;
      width = article.clientWidth;
      const { document: maths } = MathJax.startup;
      const { METRICS } = MathJax._.core.MathItem.STATE;
      for (const item of maths.math) if (item.display) item.state(METRICS - 1, true);
      maths.processed.reset();
      maths.processed.set("findMath");
      await maths.renderPromise();
      markWhatScrolls();
    }, 200);
  }).observe(article);
}

// The words of a solution's title should open it, and not lead back to the exercise just above.
document.addEventListener("DOMContentLoaded", () => {
  for (const link of document.querySelectorAll(".solution > .admonition-title a")) {
    link.replaceWith(...link.childNodes);
  }
});

// A browser will start a line with the full stop that follows a formula, unless they share a box.
document.addEventListener("DOMContentLoaded", () => {
  for (const formula of document.querySelectorAll("span.math")) {
    const after = formula.nextSibling;
    const marks = after?.nodeType === Node.TEXT_NODE && after.data.match(/^[.,;:?!)’”]+/);
    if (!marks) continue;
    after.splitText(marks[0].length);
    formula.append(after);
  }
});

// A number stays on the line of what it counts or names: "50 ms", "chapter 6".
const BOUND = /(\d|^)\s(?=(?:ms|s|Hz)\b)|\b(chapter|unit|theorem|proposition|lemma|definition)\s(?=\d)/gi;
document.addEventListener("DOMContentLoaded", () => {
  const texts = document.createTreeWalker(document.querySelector(".bd-article"), NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const text = texts.currentNode;
    const bound = text.data.replace(BOUND, "$1$2\u00a0");
    if (bound === text.data || text.parentElement.closest("pre, code, .math, .sb-stage")) continue;
    if (text.parentElement.closest("p, figcaption, legend")) text.data = bound;
  }
});

// Printed lines may wrap, unless runs of spaces show that they are set out in columns.
document.addEventListener("DOMContentLoaded", () => {
  for (const printed of document.querySelectorAll(".cell_output .highlight pre")) {
    printed.classList.toggle("sb-wraps", !printed.textContent.includes("  "));
  }
});

addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  markWhatScrolls();
  if (window.MathJax?.startup) refitFormulas(document.querySelector(".bd-article"));
});
