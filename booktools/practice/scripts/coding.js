/** Replace a coding exercise's starter with an editor, and check what is written there. */

import { element, find } from "../../scripts/page.js";
import { makeEditor } from "./editor.js";
import { Feedback } from "./feedback.js";
import * as python from "./python.js";
import { showReport } from "./report.js";

const KEYS = "Ctrl+Enter checks. Esc, then Tab, leaves the editor.";
const LOADING = "Loading Python, which is a download of about 10 MB the first time…";

/**
 * @param {HTMLElement} exercise
 * @param {import("./saved.js").Part | undefined} saved
 * @param {(part: import("./saved.js").Part) => void} keep
 */
export function enlivenCode(exercise, saved, keep) {
  const box = find(exercise, ".checks[data-cell]");
  const { starter = "", cell = "" } = box.dataset;
  const feedback = new Feedback();
  const checkButton = element("button", { className: "check", onclick: check }, "Check");
  const stopButton = element("button", { hidden: true, onclick: () => python.stop("Stopped.") }, "Stop");
  const resetButton = element("button", { onclick: reset }, "Start again");
  const name = `Your answer to ${find(exercise, ".caption-number").textContent.trim()}`;
  const editor = makeEditor(saved?.given ?? starter, name, { changed, check });
  // Counts edits and checks, so that a late reply to an older one is not taken for news.
  let version = 0;

  /** @param {string} given */
  function changed(given) {
    if (version++ === 0 && location.protocol !== "file:") python.start();
    feedback.box.classList.add("outdated");
    keep({ given });
  }

  /** An edit like any other, so it can be undone. */
  function reset() {
    editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: starter } });
    feedback.clear();
  }

  /** @param {boolean} busy */
  function setBusy(busy) {
    if (!busy && document.activeElement === stopButton) checkButton.focus();
    checkButton.ariaDisabled = String(busy);
    stopButton.hidden = !busy;
  }

  async function check() {
    if (!stopButton.hidden) return;
    const [mine, answer] = [++version, editor.state.doc.toString()];
    setBusy(true);
    feedback.box.classList.remove("outdated");
    feedback.show("neither", LOADING);
    const report = await python
      .run({ answer, cell, locate: false }, () => feedback.show("neither", "Checking…"))
      .catch((error) => feedback.show("neither", error.message));
    setBusy(false);
    if (!report) return;
    showReport(feedback, report);
    if (mine === version) keep({ given: answer, right: report.passed });
    if (!report.failure) return;
    // Finding the line at fault can take a second, and the verdict does not wait for it.
    const fuller = await python.run({ answer, cell, locate: true }).catch(() => undefined);
    if (fuller?.failure && mine === version) showReport(feedback, fuller);
  }

  const keys = element("span", { className: "aside keys" }, KEYS);
  const buttons = element("div", { className: "buttons" }, checkButton, stopButton, resetButton, keys);
  find(exercise, ".cell").remove();
  box.append(editor.dom, buttons, feedback.box);
  if (saved?.right) feedback.show("right", "Right. This passed when you last checked it.");
}
