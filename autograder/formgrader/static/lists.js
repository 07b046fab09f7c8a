// The pages other than the desk: unsaved drafts, undoing from the history, and the team's links.

import { draftOf, keepDraft, unsaved } from "./drafts.js";
import { ask, askOnce, find, newId, showTrouble } from "./server.js";

/** @param {unknown} error */
const report = (error) => showTrouble(error instanceof Error ? error.message : String(error));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {object} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

for (const answer of unsaved()) {
  const link = make("a", { href: `desk?answer=${answer}` }, draftOf(answer)?.title ?? "an answer");
  const discard = make("button", {}, "Discard");
  const note = make("p", { className: "note warning" }, "Not saved: your mark on ", link, ". ", discard);
  discard.addEventListener("click", () => {
    keepDraft(answer, null);
    note.remove();
  });
  document.querySelector("#drafts")?.append(note);
}

document.addEventListener("click", ({ target }) => {
  const { undo, revoke } = target instanceof HTMLElement ? target.dataset : {};
  const reload = () => location.reload();
  if (undo) ask("undo", { change: Number(undo), request: newId() }).then(reload, report);
  if (revoke) ask("revoke", { marker: Number(revoke) }).then(reload, report);
});

document.querySelector("#invite")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = find("#invite", HTMLFormElement);
  const name = find("input", HTMLInputElement, form).value;
  try {
    const { token } = await askOnce("invite", { name });
    const link = make("input", { readOnly: true, value: `${form.dataset.base}?token=${token}` });
    const advice = `Send this link to ${name} alone. It is shown only now. `;
    const note = make("p", { className: "note" }, make("label", {}, advice, link));
    find("#links", HTMLElement).append(note);
    link.select();
    form.reset();
    showTrouble("");
  } catch (error) {
    report(error);
  }
});
