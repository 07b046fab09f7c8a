/** Lay out the report of `probbook.selfcheck`. */

import { element } from "../../scripts/page.js";

/**
 * @typedef {object} Failure
 * @property {string} title
 * @property {string} problem
 * @property {Record<string, string>} inputs
 * @property {string} expected
 * @property {string} got
 * @property {{number: number, text: string} | null} line
 * @property {string} printed
 *
 * @typedef {object} Report
 * @property {boolean} passed
 * @property {string} text
 * @property {string} verdict
 * @property {{title: string, passed: number, total: number, problem: string}[]} rows
 * @property {Failure | null} failure
 * @property {string[]} hints
 * @property {string} printed What the answer printed outside its function.
 */

/** @param {string} text With `code` in backticks. */
function withCode(text) {
  return text.split("`").map((piece, i) => (i % 2 ? element("code", {}, piece) : piece));
}

/** @param {string[][]} pairs Those with no value are left out. */
function values(pairs) {
  const rows = pairs
    .filter(([, value]) => value)
    .flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]);
  return element("dl", { className: "values" }, ...rows);
}

/** @param {Failure} failure */
function failingExample({ title, problem, inputs, expected, got, line, printed }) {
  const outcome = line
    ? [[`line ${line.number}`, line.text], ["error", problem]]
    : [["expected", expected], ["you gave", got]];
  return [
    element("p", {}, element("strong", {}, "An example that fails: "), ...withCode(title)),
    values([...Object.entries(inputs), ...outcome, ["printed", printed]]),
  ];
}

/**
 * @param {import("./feedback.js").Feedback} feedback
 * @param {Report} report
 */
export function showReport(feedback, { passed, text, verdict, rows, failure, hints, printed }) {
  const output = values([["printed", printed]]);
  if (verdict === "blank") {
    return feedback.show("neither", "Not attempted yet. Replace the line that raises NotImplementedError.", output);
  }
  if (rows.length === 0) {
    const [headline, ...rest] = text.replace(/^✗ /, "").split("\n");
    return feedback.show("wrong", headline, values([["error", rest.join("\n")], ["printed", printed]]));
  }
  const [passes, total] = rows.reduce(([p, t], row) => [p + row.passed, t + row.total], [0, 0]);
  if (passed) return feedback.show("right", `Right. All ${total} examples pass.`, output);
  const items = rows.map(({ title, problem }) =>
    element("li", {}, ...withCode(problem ? `✗ ${title}: ${problem}` : `✓ ${title}`)),
  );
  feedback.show(
    "wrong",
    `Not yet. ${passes} of ${total} examples pass.`,
    element("ul", { className: "examples" }, ...items),
    ...(failure ? failingExample(failure) : []),
    output,
    ...hints.map((hint) => element("p", { className: "code-hint" }, ...withCode(hint))),
  );
}
