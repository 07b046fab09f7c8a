/** The search page. Results follow the typing, and the address keeps the query. */

import { SITE, element, find } from "../../scripts/page.js";
import { excerpt, marked } from "./excerpts.js";
import { searcher } from "./ranking.js";
import "./search.css";

const SHOWN = 20;
const PAUSE = 150; // milliseconds without a key

const search = searcher(window.bookSearch);
const form = find(document, ".search-form");
const input = /** @type {HTMLInputElement} */ (find(form, "input"));
const results = find(document, "#search-results");

/** @param {import("./ranking.js").Hit} hit */
function result({ place, words }) {
  const href = new URL(`${place.path}#${place.anchors[0]}`, SITE).href;
  const title = marked(`${place.number ?? ""} ${place.title}`.trim(), words);
  const where = place.kind === "reference" ? `The package: ${place.anchors[0]}` : place.page;
  return element(
    "li",
    {},
    element("a", { href }, ...title),
    element("p", { className: "where" }, ...marked(where, [])),
    element("p", { className: "excerpt" }, ...excerpt(place.prose, words)),
  );
}

/** @param {import("./ranking.js").Term} term */
function definition({ term, definition }) {
  const name = element("strong", {}, `${term}. `);
  return element("p", { className: "definition" }, name, ...marked(definition, []));
}

/** @param {number} most */
async function show(most) {
  const query = input.value.trim();
  const { term, hits } = search(query);
  const list = element("ol", {}, ...hits.slice(0, most).map(result));
  window.MathJax?.typesetClear?.([results]);
  results.replaceChildren(...(term ? [definition(term)] : []), list);
  if (hits.length > most) {
    const more = async () => {
      await show(most + SHOWN);
      find(results, `li:nth-child(${most + 1}) a`).focus();
    };
    results.append(element("button", { type: "button", onclick: more }, "Show more"));
  }
  const count = hits.length === 1 ? "1 result" : `${hits.length || "No"} results`;
  find(document, "#search-status").textContent = query && `${count} for “${query}”.`;
  history.replaceState(null, "", `?${new URLSearchParams({ q: query })}`);
  await window.MathJax?.startup?.promise;
  await window.MathJax?.typesetPromise?.([results]);
}

let timer = 0;
input.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(show, PAUSE, SHOWN);
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  clearTimeout(timer);
  show(SHOWN);
});
input.value = (new URLSearchParams(location.search).get("q") ?? "").slice(0, input.maxLength);
input.focus();
show(SHOWN);
