// Whatever is typed is kept in the browser until the server has it.

import { showTrouble } from "./server.js";

/**
 * @typedef {object} Entry The form's fields.
 * @property {string[]} chosen
 * @property {boolean} none
 * @property {string} points
 * @property {string} extra
 * @property {string} comment
 *
 * @typedef {object} Draft
 * @property {Entry} entry
 * @property {boolean} twins
 * @property {string} version Of the answer and its mark, when the typing began.
 * @property {string} title
 * @property {object} [sent] A save to which no reply has come.
 */

const prefix = `probbook ${new URL(".", location.href).pathname} ${document.body.dataset.marker} `;

/** @param {string} key @returns {any} */
export function recall(key) {
  return JSON.parse(localStorage.getItem(prefix + key) ?? "null");
}

/** @param {string} key @param {object | null} value Null forgets it. */
export function keep(key, value) {
  try {
    if (value) localStorage.setItem(prefix + key, JSON.stringify(value));
    else localStorage.removeItem(prefix + key);
  } catch {
    showTrouble("This browser's storage is full or off. Save before you leave this answer.");
  }
}

/** @param {string} answer @returns {Draft | null} */
export const draftOf = (answer) => recall(`answer ${answer}`);

/** @param {string} answer @param {Draft | null} draft */
export const keepDraft = (answer, draft) => keep(`answer ${answer}`, draft);

/** The answers with something unsaved. */
export function unsaved() {
  const start = `${prefix}answer `;
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(start));
  return keys.map((key) => key.slice(start.length));
}
