"""Find the formulas and tables that a phone would cut."""

from playwright.sync_api import Page

PHONE_WIDTH = 390
# Folds are opened, so that nothing escapes by hiding.
CUT = """async () => {
  document.querySelectorAll("article details").forEach(fold => { fold.open = true; });
  document.querySelectorAll(".toggle-hidden").forEach(box => box.classList.remove("toggle-hidden"));
  await document.fonts.ready;
  fitFormulas();
  const sources = new Map([...(window.MathJax?.startup?.document.math ?? [])]
    .map(item => [item.typesetRoot, item.math]));
  const excess = box => {
    if (box.matches("span.math mjx-container")) {
      const line = box.closest("p, li, dd, td, th, label").getBoundingClientRect();
      return box.getBoundingClientRect().right - line.right - 4;
    }
    const [frame, inner] = box.matches("table") ? [box.parentElement, box] : [box, box.firstChild];
    return inner.offsetWidth - frame.clientWidth;
  };
  return [...document.querySelectorAll("article :is(table, .math mjx-container)")]
    .filter(box => box.getClientRects().length && excess(box) > 1)
    .map(box => {
      const section = box.closest("section[id]").id;
      const kind = box.matches("table") ? "table" : box.closest("div.math") ? "formula" : "inline";
      const text = (sources.get(box) ?? box.rows[0].innerText).replace(/\\s+/g, " ").trim();
      return `${kind} in #${section}, ${Math.ceil(excess(box))} px too wide: ${text.slice(0, 110)}`;
    });
}"""


def cut_on_a_phone(page: Page) -> list[str]:
    """Narrow a typeset page, and describe what does not fit."""
    page.set_viewport_size({"width": PHONE_WIDTH, "height": 844})
    return page.evaluate(CUT)
