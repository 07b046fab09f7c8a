/** A reader's answers, kept in the browser under one key for each exercise. */

import { SITE } from "../../scripts/page.js";

/**
 * @typedef {object} Part
 * @property {string} given
 * @property {boolean} [right] The verdict of the last check, if there has been one.
 *
 * @typedef {{parts: Record<string, Part>, solved: boolean}} Saved
 */

// Several courses can share one host, and so one storage.
const PREFIX = `probbook:${SITE.pathname}:`;
export const CHANGED = "answers-changed";

/**
 * @param {string} label
 * @returns {Saved}
 */
export function load(label) {
  const nothing = { parts: {}, solved: false };
  try {
    return { ...nothing, ...JSON.parse(localStorage.getItem(PREFIX + label) ?? "{}") };
  } catch {
    return nothing;
  }
}

/**
 * @param {string} label
 * @param {Saved} saved
 * @returns {boolean} False if the browser's storage is full or switched off.
 */
export function save(label, saved) {
  try {
    localStorage.setItem(PREFIX + label, JSON.stringify(saved));
  } catch {
    return false;
  }
  window.dispatchEvent(new Event(CHANGED));
  return true;
}

export function savedKeys() {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  } catch {
    return [];
  }
}
