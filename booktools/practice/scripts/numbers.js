/** Read a number as people type it: 0.25, 0,25, 25%, 1/4, 2.5e-1 or 1/sqrt(16). */

export const LONGEST = 200;

const CONSTANTS = new Map([["pi", Math.PI], ["e", Math.E], ["inf", Infinity]]);
const FUNCTIONS = new Map([
  ["sqrt", Math.sqrt], ["exp", Math.exp], ["log", Math.log], ["ln", Math.log],
  ["log2", Math.log2], ["log10", Math.log10], ["tanh", Math.tanh], ["abs", Math.abs],
]);
/** @type {[RegExp, string][]} */
const SPELLINGS = [
  [/[−–]/g, "-"], [/[×·]|(?<=\d\s*)x(?=\s*\d)/g, "*"], [/÷|:/g, "/"], [/\*\*/g, "^"],
  [/π/g, " pi "], [/√/g, " sqrt "], [/∞|infinity/g, " inf "], [/\b(np|math)\./g, ""],
  [/^[^<>!]*[=≈]|\.\s*$/g, ""], [/(?<=\d)\s(?=\d{3}(?!\d))/g, ""],
  [/ out of /g, "/"], [/per ?cent/g, "%"],
  [/^(\s*-?)(\d+) +(\d+\/\d+)(?=[\s%]*$)/, "$1($2+$3)"], [/(\d*) ?\[(\d+)⁄(\d+)\]/g, "(0$1+$2/$3)"],
];
/** These change a number's value, so they are never dropped as its unit. */
const SCALES = /^(hundred|thousand|[a-z]+illion|squared|cubed|hal[fv]|third|quarter|[a-z]+ths?$)/;
const TOKEN = /(?:\d[\d.,]*|[.,]\d+)(?:e[-+]?\d+)?|log(?:2|10)(?=\s*\()|[a-z]+|\S/g;

/** Its message is for the reader. */
export class UnreadableError extends Error {}

/**
 * @param {string} token
 * @param {boolean} thousands
 */
function numeral(token, thousands) {
  if (!thousands && /^[1-9]\d{0,2},\d{3}$/.test(token)) {
    const [whole, decimal] = ["", "."].map((mark) => token.replace(",", mark));
    throw new UnreadableError(`Is that ${whole} or ${decimal}? Write it without the comma.`);
  }
  const grouped = /^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(token);
  return Number(grouped ? token.replaceAll(",", "") : token.replace(",", "."));
}

/**
 * @param {string} text
 * @param {string} prompt The question. A unit that it names may follow the number.
 * @param {boolean} thousands Whether 1,600 can only mean 1600.
 */
export function readNumber(text, prompt, thousands) {
  const spelt = SPELLINGS.reduce(
    (soFar, [from, to]) => soFar.replace(from, to),
    text
      .toLowerCase()
      .replace(/⁻?[⁰¹²³⁴-⁹]+/g, (power) => `^${power.normalize("NFKC")}`)
      .replace(/[¼-¾⅐-⅞]/g, (fraction) => `[${fraction.normalize("NFKC")}]`),
  );
  /** @type {string[]} */
  const tokens = spelt.match(TOKEN) ?? [];
  const last = tokens[tokens.length - 1] ?? "";
  const named = /^[a-z]{3,}$/.test(last) && new RegExp(`\\b${last}s?\\b`, "i").test(prompt);
  if (named && !CONSTANTS.has(last) && !SCALES.test(last)) tokens.pop();
  /** @param {string} token */
  const take = (token) => tokens[0] === token && Boolean(tokens.shift());

  /** @returns {number} */
  function atom() {
    const token = tokens.shift() ?? "";
    const apply = FUNCTIONS.get(token);
    if (apply) return apply(atom());
    if (token !== "(") return CONSTANTS.get(token) ?? (token ? numeral(token, thousands) : NaN);
    const inside = sum();
    return take(")") ? inside : NaN;
  }
  /** @returns {number} */
  function signed() {
    if (take("-")) return -signed();
    take("+");
    const base = atom() / (take("%") ? 100 : 1);
    return take("^") ? base ** signed() : base;
  }
  function product() {
    let value = signed();
    for (;;) {
      // As on paper, 2pi and 3(1 + e) are products.
      if (take("*") || /^[a-z(]/.test(tokens[0] ?? "")) value *= signed();
      else if (take("/")) value /= signed();
      else return value;
    }
  }
  function sum() {
    let value = product();
    while (["+", "-"].includes(tokens[0])) value += product();
    return value;
  }

  const value = sum();
  if (tokens.length > 0 || Number.isNaN(value)) {
    throw new UnreadableError("Type a number, such as 0.25, 25%, 1/4 or 1/sqrt(16), without units.");
  }
  return value;
}
