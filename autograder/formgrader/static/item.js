// The dialog in which one rubric item is added, changed or removed.

import { keep, recall } from "./drafts.js";
import { ask, find, newId, Refusal } from "./server.js";

const NAMES = ["item", "version", "points", "text", "wording"];
const dialog = find("#item", HTMLDialogElement);
const form = find("form", HTMLFormElement, dialog);
const refusal = find("[role=alert]", HTMLElement, dialog);
const remove = find("[name=remove]", HTMLButtonElement, dialog);

/** @param {string} name */
const field = (name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
const values = () => Object.fromEntries(NAMES.map((name) => [name, field(name).value]));

/**
 * Closing with Esc, or a reload, keeps what was typed for the next time that this item is opened.
 * @param {Record<string, string>} about The answer on the desk.
 * @param {Record<string, string | undefined>} item Empty for a new one.
 * @param {(reply: any) => void} whenSaved
 */
export function editItem(about, item, whenSaved) {
  const key = `item ${about.assignment} ${about.question} ${item.item ?? ""}`;
  const start = recall(key) ?? item;
  for (const name of NAMES) field(name).value = start[name] ?? "";
  remove.hidden = !item.item;
  refusal.textContent = "";
  let request = newId();

  /** @param {boolean} isRemoval */
  async function send(isRemoval) {
    try {
      const fields = { ...values(), answer: about.answer, remove: isRemoval, request };
      const reply = await ask("item", fields);
      keep(key, null);
      dialog.close();
      whenSaved(reply);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const advice = error.status === 409 ? " Copy what you need, cancel, and reload." : "";
      refusal.textContent = error.message + advice;
    }
  }

  form.oninput = () => {
    request = newId();
    keep(key, values());
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    send(false);
  };
  form.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  remove.onclick = () => send(true);
  field("cancel").onclick = () => {
    keep(key, null);
    dialog.close();
  };
  dialog.showModal();
}
