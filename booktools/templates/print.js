/* global fitFormulas */
/* exported fitToPage, showOnlyContents */

/** Shrink formulas that are a little too wide, and list whatever would still be clipped. */
async function fitToPage() {
  await document.fonts.ready;
  fitFormulas();
  const edge = document.documentElement.clientWidth + 1;
  return [...document.querySelectorAll("article :is(p, pre, dt, table, img, svg, mjx-math)")]
    .filter((element) => {
      const overflows = element.matches("pre") && element.scrollWidth > element.clientWidth + 1;
      return overflows || element.getBoundingClientRect().right > edge;
    })
    .map((element) => `${element.localName} in ${element.closest("[id]")?.id}`);
}

/** @param {Record<string, number>} numbers The page of each anchor. */
function showOnlyContents(numbers) {
  for (const article of document.querySelectorAll("article")) article.parentElement?.remove();
  for (const number of document.querySelectorAll(".book-contents a > span")) {
    number.textContent = String(numbers[number.closest("a")?.hash.slice(1) ?? ""]);
  }
}
