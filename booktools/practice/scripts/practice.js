/** Make each exercise on the page answerable, and keep its answers. */

import { element, find, findAll } from "../../scripts/page.js";
import { enlivenCode } from "./coding.js";
import { enlivenQuestion } from "./questions.js";
import { load, save } from "./saved.js";
import "./practice.css";

const UNSAVED = "This browser is not keeping your answers, so copy any that you want before you leave.";

/** @param {HTMLElement} exercise */
function enliven(exercise) {
  const questions = findAll(exercise, ".question");
  const coded = exercise.querySelector(".checks[data-cell]") !== null;
  const names = [...questions.keys(), ...(coded ? ["code"] : [])].map(String);
  const badge = element("span", { className: "solved" }, "✓ Solved");
  const warning = element("p", { className: "aside", role: "alert" }, UNSAVED);
  let saved = load(exercise.id);

  /** @type {(name: string) => (part: import("./saved.js").Part) => void} */
  const keep = (name) => (part) => {
    // Another tab may have answered another part.
    const before = warning.isConnected ? saved : load(exercise.id);
    const parts = { ...before.parts, [name]: part };
    saved = { parts, solved: names.every((each) => parts[each]?.right) };
    badge.hidden = !saved.solved;
    if (save(exercise.id, saved)) warning.remove();
    else if (!warning.isConnected) find(exercise, "section").append(warning);
  };

  badge.hidden = !saved.solved;
  find(exercise, ".admonition-title").append(badge);
  questions.forEach((question, i) => {
    enlivenQuestion(question, `${exercise.id}-question-${i}`, saved.parts[i], keep(String(i)));
  });
  if (coded) enlivenCode(exercise, saved.parts.code, keep("code"));
}

findAll(document, ".exercise").forEach(enliven);
