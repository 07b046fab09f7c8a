/** Turn a paper exercise's questions into forms, and judge what is put in them. */

import { element, find, findAll } from "../../scripts/page.js";
import { Feedback } from "./feedback.js";
import { LONGEST, UnreadableError, readNumber } from "./numbers.js";

/**
 * @typedef {object} Judgement
 * @property {import("./feedback.js").Tone} tone
 * @property {string} verdict
 * @property {HTMLElement} [reply]
 *
 * @typedef {object} Field
 * @property {HTMLElement[]} controls
 * @property {() => string} read
 * @property {() => Judgement} judge
 */

const NEARLY = 0.03;

/** @param {HTMLElement} question */
function answersOf(question) {
  return findAll(question, ".answers > li").map((item) => ({
    right: "right" in item.dataset,
    value: Number(item.dataset.value?.replace("inf", "Infinity")),
    margin: Number(item.dataset.margin),
    option: find(item, ".option"),
    reply: find(item, ".reply"),
  }));
}

/**
 * @param {boolean} right
 * @param {HTMLElement} [reply]
 * @returns {Judgement}
 */
const judged = (right, reply) =>
  right ? { tone: "right", verdict: "Right.", reply } : { tone: "wrong", verdict: "Not yet.", reply };

/**
 * @param {HTMLElement} question
 * @param {string} id
 * @param {string} given
 * @returns {Field}
 */
function numberField(question, id, given) {
  const answers = answersOf(question);
  const [right] = answers.filter((answer) => answer.right);
  const hint = find(question, ".question-hint");
  const { within } = question.dataset;
  const placeholder = within ? `to within ${within}` : "exact, or 3 figures";
  const input = element("input", {
    type: "text", value: given, placeholder, maxLength: LONGEST,
    autocomplete: "off", autocapitalize: "off", spellcheck: false,
  });
  input.setAttribute("aria-labelledby", id);

  /** @returns {Judgement} */
  function judge() {
    const prompt = find(question, ".prompt").innerText;
    let value;
    try {
      value = readNumber(input.value, prompt, right.margin === 0 && Math.abs(right.value) >= 1000);
    } catch (error) {
      if (!(error instanceof UnreadableError)) throw error;
      return { tone: "neither", verdict: error.message };
    }
    /** @type {(answer: typeof right, number: number) => boolean} */
    const matches = (answer, number) =>
      number === answer.value ||
      (Number.isFinite(answer.value) &&
        Math.abs(number - answer.value) <= answer.margin + 1e-12 * (Math.abs(answer.value) || 1));
    const known = answers.find((answer) => matches(answer, value));
    if (known) return judged(known.right, known.reply);
    if (right.margin > 0 && Math.abs(value / right.value - 1) < NEARLY) {
      const wanted = within ? `to within ${within}` : "to three significant figures";
      return { tone: "wrong", verdict: `Close. Give it ${wanted}, and round only at the end.` };
    }
    if (value === Number(right.value.toPrecision(3))) {
      return { tone: "wrong", verdict: "Close. This one is a whole number: give it exactly." };
    }
    const signed = /(%|per ?cent)[\s.]*$/i.test(input.value);
    // "What percentage?" is answered with its sign as often as without.
    if (signed && /percentage|per cent\b/i.test(prompt)) {
      const meant = answers.find((answer) => matches(answer, value * 100));
      if (meant) return judged(meant.right, meant.reply);
    }
    if (!signed && value > 1 && right.value <= 1 && matches(right, value / 100)) {
      return { tone: "neither", verdict: "If that is a percentage, add its % sign." };
    }
    return judged(false, hint);
  }
  return { controls: [input], read: () => input.value, judge };
}

/**
 * @param {HTMLElement} question
 * @param {string} id
 * @param {string} given
 * @returns {Field}
 */
function choiceField(question, id, given) {
  const answers = answersOf(question);
  const several = answers.filter((answer) => answer.right).length > 1;
  const type = several ? "checkbox" : "radio";
  const inputs = answers.map((_, i) => element("input", { type, name: id, checked: given[i] === "x" }));
  answers.forEach(({ option }, i) => {
    // A screen reader takes no name from maths, which it reads as it moves on from the input.
    const formulas = findAll(option, ".math").map((formula) => formula.textContent);
    const isFormula = formulas.join("").trim() === option.textContent?.trim();
    if (isFormula) inputs[i].ariaLabel = `Formula ${i + 1}`;
  });
  const group = element(
    "div",
    { className: "choices", role: several ? "group" : "radiogroup" },
    ...(several ? [element("p", { className: "aside" }, "Choose all that apply.")] : []),
    ...answers.map((answer, i) => element("label", {}, inputs[i], answer.option)),
  );
  group.setAttribute("aria-labelledby", id);

  /** @returns {Judgement} */
  function judge() {
    const chosen = answers.filter((_, i) => inputs[i].checked);
    const wrong = chosen.find((answer) => !answer.right);
    if (chosen.length === 0) return { tone: "neither", verdict: "Choose an answer first." };
    if (wrong) return judged(false, wrong.reply);
    if (answers.some((answer) => answer.right && !chosen.includes(answer))) {
      return { tone: "wrong", verdict: "Right so far, but more of them apply." };
    }
    return judged(true, chosen.find((answer) => answer.reply.textContent)?.reply);
  }
  return { controls: [group], read: () => inputs.map((box) => (box.checked ? "x" : "-")).join(""), judge };
}

/**
 * @param {HTMLElement} question
 * @param {string} id
 * @param {import("./saved.js").Part | undefined} saved
 * @param {(part: import("./saved.js").Part) => void} keep
 */
export function enlivenQuestion(question, id, saved, keep) {
  find(question, ".prompt").id = id;
  const makeField = question.dataset.kind === "number" ? numberField : choiceField;
  const field = makeField(question, id, saved?.given ?? "");
  const feedback = new Feedback();
  const form = element("form", {}, ...field.controls, element("button", { className: "check" }, "Check"));
  find(question, ".answers").hidden = true;
  question.append(form, feedback.box);

  function check() {
    const { tone, verdict, reply } = field.judge();
    feedback.show(tone, verdict);
    // Replies are shown where they are, so that MathJax finds them whenever it starts.
    for (const other of replies) other.hidden = other !== reply || !other.textContent;
    return tone === "right";
  }
  const replies = findAll(question, ".reply, .question-hint");
  feedback.verdict.after(element("div", { className: "replies", ariaLive: "polite" }, ...replies));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    keep({ given: field.read(), right: check() });
  });
  form.addEventListener("input", () => {
    feedback.clear();
    for (const reply of replies) reply.hidden = true;
    keep({ given: field.read() });
  });
  if (saved?.right !== undefined) {
    // The question may have been rewritten since.
    const right = check();
    if (right !== saved.right) keep({ ...saved, right });
  }
}
