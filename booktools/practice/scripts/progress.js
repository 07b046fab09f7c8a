/** Show in the book's contents how many exercises are solved, and offer to forget them. */

import { SITE, element, findAll } from "../../scripts/page.js";
import { CHANGED, load, savedKeys } from "./saved.js";
import "./progress.css";

function clearAnswers() {
  if (!confirm("Clear all your answers and progress in this book? This cannot be undone.")) return;
  for (const key of savedKeys()) localStorage.removeItem(key);
  location.reload();
}

const total = element("span");
const summary = element(
  "p",
  { className: "progress-summary" },
  total,
  element("button", { type: "button", onclick: clearAnswers }, "Clear my answers"),
);

/** @param {string[]} labels */
const countSolved = (labels) => labels.filter((label) => load(label).solved).length;

function showProgress() {
  for (const badge of findAll(document, ".progress-badge")) badge.remove();
  for (const link of findAll(document, ".bd-docs-nav a")) {
    const path = new URL(link.getAttribute("href") ?? "", location.href).pathname;
    const labels = window.bookExercises[path.slice(SITE.pathname.length).replace(/\.html$/, "")];
    const solved = countSolved(labels ?? []);
    if (solved === 0) continue;
    const words = element("span", { className: "visually-hidden" }, " exercises solved");
    const badge = element("span", { className: "progress-badge" }, ` ${solved}/${labels.length}`, words);
    badge.classList.toggle("complete", solved === labels.length);
    link.append(badge);
  }
  const all = Object.values(window.bookExercises).flat();
  total.textContent = `${countSolved(all)} of ${all.length} exercises solved. `;
  summary.hidden = savedKeys().length === 0;
}

document.querySelector(".bd-docs-nav")?.before(summary);
// The last two are for answers given in another tab, and for a page that Back brings out of memory.
for (const event of [CHANGED, "storage", "pageshow"]) window.addEventListener(event, showProgress);
showProgress();
