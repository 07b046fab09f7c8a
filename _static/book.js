/** MathJax draws larger than the text around it, so a formula at this scale is no smaller. */
const SMALLEST_FORMULA = 0.88;

/**
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
function everyElement(selector) {
  return [...document.querySelectorAll(selector)].filter((found) => found instanceof HTMLElement);
}

/** Give a displayed formula that is too wide its number's room, and then shrink it a little. */
function fitFormulas() {
  const formulas = everyElement("div.math mjx-math");
  const scales = () =>
    formulas.map((formula) => (formula.parentElement?.clientWidth ?? 0) / formula.offsetWidth);
  for (const formula of formulas) {
    formula.style.fontSize = "";
    formula.closest("div.math")?.classList.remove("number-below");
  }
  scales().forEach((scale, i) => {
    if (scale < 1) formulas[i].closest("div.math")?.classList.add("number-below");
  });
  scales().forEach((scale, i) => {
    if (scale < 1) formulas[i].style.fontSize = `${Math.max(0.98 * scale, SMALLEST_FORMULA)}em`;
  });
}

/** Let the keyboard reach, and so scroll, whatever is still wider than the page, and only that. */
function markScrollers() {
  const kinds = "pre, div.math > mjx-container, .pst-scrollable-table-container";
  const boxes = everyElement(`.bd-article :is(${kinds})`);
  const scrolling = boxes.map((box) => box.scrollWidth > box.clientWidth + 1);
  boxes.forEach((box, i) => {
    box.classList.toggle("scrolls", scrolling[i]);
    if (scrolling[i]) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
  });
}

/** The theme gives the sidebar's folds no name for a screen reader to say. */
function nameFolds() {
  for (const fold of everyElement(".bd-docs-nav summary")) {
    fold.ariaLabel = `Pages under ${fold.closest("li")?.querySelector("a")?.textContent}`;
  }
}

// On a phone the contents are a drawer, which would go on covering the section just chosen.
document.addEventListener("click", ({ target }) => {
  if (target instanceof Element) target.closest("a[href]")?.closest("dialog")?.close();
});

window.addEventListener("load", async () => {
  nameFolds();
  await window.MathJax?.startup?.promise;
  // Typesetting has moved everything since the browser jumped to the address's anchor.
  const [arrival] = performance.getEntriesByType("navigation");
  fitFormulas();
  if (arrival instanceof PerformanceNavigationTiming && arrival.type === "navigate") {
    document.querySelector(":target")?.scrollIntoView({ behavior: "instant" });
  }

  // Fitting changes the article's size, which its own observer may do only in the next frame.
  const refit = () =>
    requestAnimationFrame(() => {
      fitFormulas();
      markScrollers();
    });
  const article = document.querySelector("main .bd-article");
  if (article) new ResizeObserver(refit).observe(article);
});
