/** Reduce words to a form in which their spellings and endings agree. */

import { stemmer } from "stemmer";

export const FORMULA = /(\\\(.*?\\\))/;
/** Parts joined by a hyphen or an underscore count as one word. */
export const WORD = /([\p{L}\p{N}]+(?:['’]s?|[-–_][\p{L}\p{N}]+)*)/u;

const UNIMPORTANT = new Set("a an and are do does for how in is of the to what why".split(" "));
/** @type {[RegExp, string][]} American spellings become the book's. */
const SPELLINGS = [
  [/(?<=\w{3}[iy])z(?=e|ing|ation|able)/, "s"],
  [/(?<=col|neighb|behavi|fav)or/, "our"],
  [/(?<=cent|met)ered$/, "red"],
  [/(?<=^(?:cent|met))er(?=s?$)/, "re"],
  [/(?<=model|label)(?=ed|ing)/, "l"],
];

/** @type {Map<string, string[]>} The book has few different words, and uses them often. */
const knownStems = new Map();

/** @param {string} word */
function plain(word) {
  const bare = word.normalize("NFKD").toLowerCase().replace(/['’]s?$|[^\p{L}\p{N}]/gu, "");
  return SPELLINGS.reduce((soFar, [from, to]) => soFar.replace(from, to), bare);
}

/** @param {string} text */
export function wordsIn(text) {
  return text.replace(new RegExp(FORMULA, "g"), " ").match(new RegExp(WORD, "gu")) ?? [];
}

/** @param {string} word */
export function stem(word) {
  return UNIMPORTANT.has(plain(word)) ? "" : stemmer(plain(word));
}

/**
 * "hyper-parameters" is found by "hyperparameter", and by either half.
 * @param {string} word
 */
export function stems(word) {
  let found = knownStems.get(word);
  if (!found) {
    const parts = word.split(/[-–_]|(?<=\p{Ll})(?=\p{Lu})/u);
    found = [...new Set([word, ...parts].map(stem))].filter(Boolean);
    knownStems.set(word, found);
  }
  return found;
}

/**
 * The same for "Hyper-parameter", "hyper parameters" and "what is a hyperparameter?".
 * @param {string} phrase
 */
export function key(phrase) {
  const words = wordsIn(phrase.replace(/[-–_]/g, " ")).map(plain);
  const kept = words.filter((word) => !UNIMPORTANT.has(word));
  // Only a plural is dropped: by its stem, "generalisation" would be "generative".
  return kept.join("").replace(/ies$/, "y").replace(/[es]+$/, "");
}
