/** Put first the section that teaches a term, and then the others that use its words. */

import MiniSearch from "minisearch";
import { key, stem, stems, wordsIn } from "./words.js";

/**
 * @typedef {object} Place
 * @property {"section" | "aside" | "reference"} kind
 * @property {string} path
 * @property {string} page
 * @property {string[]} anchors
 * @property {string} [number]
 * @property {string} title
 * @property {string[]} prose
 * @property {string[]} defined The terms in bold.
 * @property {string} code
 *
 * @typedef {{term: string, names: string[], definition: string, links: string[]}} Term
 * @typedef {{terms: Term[], places: Place[]}} Book
 * @typedef {{place: Place, words: string[]}} Hit
 */

const FIELDS = { taught: 4, title: 3, defined: 2, prose: 1, page: 0.3, code: 0.3 };
const KINDS = { section: 1, aside: 0.35, reference: 0.25 };

/** @param {Book} book */
export function searcher({ terms, places }) {
  /** @type {(term: Term) => Place[]} */
  const teaching = (term) =>
    term.links.flatMap((link) =>
      places.filter(({ path, anchors }) => anchors.some((anchor) => link === `${path}#${anchor}`)),
    );
  const taught = terms.map((term) => ({ term, where: teaching(term), keys: term.names.map(key) }));
  const defined = places.map((place) =>
    place.kind === "section" ? [place.title, ...place.defined].map(key) : [],
  );
  const index = new MiniSearch({
    fields: Object.keys(FIELDS),
    tokenize: wordsIn,
    processTerm: stems,
    searchOptions: {
      boost: FIELDS,
      boostDocument: (id) => KINDS[places[id].kind],
      tokenize: wordsIn,
      processTerm: stem,
      combineWith: "AND",
    },
  });
  index.addAll(
    places.map((place, id) => {
      const names = taught.filter(({ where }) => where.includes(place)).flatMap(({ term }) => term.names);
      const [prose, bold] = [place.prose.join(" "), place.defined.join(" ")];
      return { ...place, id, prose, defined: bold, taught: names.join(" ") };
    }),
  );

  /**
   * Each attempt is looser than the last: an unfinished word, a slip, then any of the words.
   * @param {string} query
   */
  function matching(query) {
    const apart = query.replace(/[-–_]/g, " ");
    /** @type {[string, import("minisearch").SearchOptions][]} */
    const attempts = [
      [query, {}],
      [apart, {}],
      [apart, { prefix: true }],
      [apart, { fuzzy: 0.25 }],
      [apart, { combineWith: "OR" }],
    ];
    for (const [words, options] of attempts) {
      const found = index.search(words, options);
      if (found.length > 0) return found;
    }
    return [];
  }

  const names = new MiniSearch({ fields: ["id"] });
  names.addAll([...new Set([...taught.flatMap(({ keys }) => keys), ...defined.flat()])].map((id) => ({ id })));

  /**
   * The query's key or, if it has a word that the book never uses, that of a name spelt nearly so.
   * @param {string} query
   * @returns {string}
   */
  function meant(query) {
    const typed = key(query);
    if (names.has(typed) || index.search(query, { prefix: true }).length > 0) return typed;
    return names.search(typed, { fuzzy: 0.15, maxFuzzy: 2 })[0]?.id ?? typed;
  }

  /**
   * @param {string} query
   * @returns {{term?: Term, hits: Hit[]}}
   */
  return function search(query) {
    const wanted = meant(query);
    const entry = taught.find(({ keys }) => wanted && keys.includes(wanted));
    // A synonym also finds what the book says under its own name for the thing.
    const queries = [...new Set([...(entry?.term.names.slice(0, 1) ?? []), query])];
    const found = queries.flatMap(matching).sort((one, other) => other.score - one.score);
    const named = places.filter(
      ({ kind, title, anchors }) => kind === "reference" && [title, anchors[0]].includes(query.trim()),
    );
    const defining = places.filter((_, id) => defined[id].includes(wanted));
    const number = /^\s*ex[a-z]*\.?\s*(\d+\.\d+)\s*$/i.exec(query)?.[1];
    const numbered = number ? places.filter(({ title }) => title.startsWith(`Exercise ${number} `)) : [];
    const first = [...numbered, ...(entry?.where ?? []), ...(wanted ? defining : []), ...named];
    const words = queries.flatMap(wordsIn).flatMap(stems);
    /** @type {Map<Place, string[]>} */
    const hits = new Map(first.map((place) => [place, words]));
    for (const { id, terms: matched } of found) {
      if (!hits.has(places[id])) hits.set(places[id], matched);
    }
    return { term: entry?.term, hits: [...hits].map(([place, words]) => ({ place, words })) };
  };
}
