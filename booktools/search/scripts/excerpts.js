/** Quote whole sentences, with the words that were sought marked and the maths kept for MathJax. */

import { element } from "../../scripts/page.js";
import { FORMULA, WORD, stems, wordsIn } from "./words.js";

const ENOUGH = 140; // characters; a shorter sentence brings the next with it

/**
 * @param {string} text
 * @param {string[]} sought
 * @returns {(Node | string)[]}
 */
export function marked(text, sought) {
  return text.split(FORMULA).flatMap((piece, i) => {
    if (i % 2) return [element("span", { className: "math" }, piece)];
    return piece.split(WORD).map((word, j) => {
      const wanted = j % 2 && stems(word).some((stem) => sought.includes(stem));
      return wanted ? element("mark", {}, word) : word;
    });
  });
}

/** @param {string} paragraph */
function sentencesOf(paragraph) {
  // A full stop inside a formula ends no sentence.
  return paragraph.match(/(?:\\\(.*?\\\)|.)+?(?:[.?!](?= [A-Z])|$)/g)?.map((text) => text.trim()) ?? [];
}

/**
 * The earliest sentence that has most of the words.
 * @param {string[]} paragraphs
 * @param {string[]} sought
 */
export function excerpt(paragraphs, sought) {
  let best = { count: -1, text: "" };
  for (const sentences of paragraphs.map(sentencesOf)) {
    sentences.forEach((sentence, i) => {
      const found = new Set(wordsIn(sentence).flatMap(stems));
      const count = new Set(sought.filter((stem) => found.has(stem))).size;
      const text = sentences.slice(i, i + (sentence.length < ENOUGH ? 2 : 1)).join(" ");
      if (count > best.count) best = { count, text };
    });
  }
  // A sentence that is cut short ran on into a displayed formula.
  return marked(/[.?!]["”)]?$|^$/.test(best.text) ? best.text : `${best.text} …`, sought);
}
