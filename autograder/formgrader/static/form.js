// The mark's fields: reading, filling and totalling them, and the comment's helpers.

import { draftOf, keepDraft } from "./drafts.js";
import { askOnce, find } from "./server.js";

/** @import { Entry } from "./drafts.js" */

const PREVIEW_MS = 150;
const SUGGESTIONS = 3;

export class MarkForm {
  /** @param {HTMLFormElement} element */
  constructor(element) {
    this.element = element;
    this.data = /** @type {Record<string, string>} */ (element.dataset);
    this.answer = this.data.answer;
    this.items = [...element.querySelectorAll("input")].filter(({ name }) => name === "chosen");
    this.points = find("[name=points]", HTMLInputElement, element);
    this.extra = find("[name=extra]", HTMLInputElement, element);
    this.comment = find("#comment", HTMLTextAreaElement, element);
    this.none = /** @type {HTMLInputElement | null} */ (element.querySelector("[name=none]"));
    this.twins = /** @type {HTMLInputElement | null} */ (element.querySelector("[name=twins]"));
    this.asServed = JSON.stringify(this.entry);
    this.previewed = "";
    this.timer = 0;

    const draft = draftOf(this.answer);
    /** A draft keeps its version, so that it cannot replace a mark that its author never saw. */
    this.version = draft?.version ?? this.data.version;
    if (draft) this.fill(draft.entry);
    if (draft && this.twins) this.twins.checked = draft.twins;
    find("#conflict", HTMLElement).hidden = !this.isInConflict;
    element.addEventListener("input", ({ target }) => this.edited(target));
    this.comment.addEventListener("focus", () => this.suggest());
    this.refresh();
  }

  get isInConflict() {
    return this.version !== this.data.version;
  }

  get isEdited() {
    return JSON.stringify(this.entry) !== this.asServed;
  }

  /** @returns {Entry} */
  get entry() {
    return {
      chosen: this.items.filter((item) => item.checked).map((item) => item.value),
      none: this.none?.checked ?? false,
      points: this.points.value,
      extra: this.extra.value,
      comment: this.comment.value,
    };
  }

  get draft() {
    const { entry, version, data } = this;
    const title = `${data.assignment}, ${data.title}`;
    return { entry, version, title, twins: this.twins?.checked ?? true };
  }

  /** @param {Entry} entry */
  fill(entry) {
    for (const item of this.items) item.checked = entry.chosen.includes(item.value);
    if (this.none) this.none.checked = entry.none;
    this.points.value = entry.points;
    this.extra.value = entry.extra;
    this.comment.value = entry.comment;
  }

  /** @param {EventTarget | null} [field] */
  edited(field) {
    if (this.none?.checked && field === this.none) {
      for (const item of this.items) item.checked = false;
    } else if (this.none && this.items.some((item) => item.checked)) {
      this.none.checked = false;
    }
    keepDraft(this.answer, this.isEdited || this.isInConflict ? this.draft : null);
    this.refuse("");
    this.refresh();
  }

  /** Up to full marks. Items beyond that are alternatives, such as part credit for an attempt. */
  tickAll() {
    let lacking = Number(this.data.outOf) - Number(this.data.start);
    for (const item of this.items) {
      const points = Number(item.dataset.points);
      item.checked = points > 0 && lacking > 1e-6;
      if (item.checked) lacking -= points;
    }
    if (this.none) this.none.checked = true; // stays only where full marks need no tick
    this.edited();
  }

  /** @param {string} text Takes the place of the line being typed, if that was a search for it. */
  reuse(text) {
    const lines = this.comment.value.split("\n");
    if (text.toLowerCase().includes(this.sought)) lines.pop();
    this.comment.value = [...lines, text].join("\n");
    this.edited();
  }

  /** @param {string} message */
  refuse(message) {
    find("#refusal", HTMLElement, this.element).textContent = message;
  }

  get sought() {
    return (this.comment.value.split("\n").at(-1) ?? "").trim().toLowerCase();
  }

  suggest() {
    let room = SUGGESTIONS;
    for (const line of this.element.querySelectorAll("#reuse li")) {
      const text = line.textContent ?? "";
      const fits = text.toLowerCase().includes(this.sought) && !this.comment.value.includes(text);
      line.toggleAttribute("hidden", !(fits && room-- > 0));
    }
  }

  /** The server works the mark out again. This only shows what it will be. */
  showTotal() {
    const outOf = Number(this.data.outOf);
    const { chosen, none, points, extra } = this.entry;
    const worth = this.items.map((item) => (item.checked ? Number(item.dataset.points) : 0));
    const sum = worth.reduce((a, b) => a + b, Number(this.data.start));
    const byItems = String(Number(Math.min(Math.max(sum, 0), outOf).toFixed(6)));
    const automatic = this.data.automatic && String(Number(Number(this.data.automatic).toFixed(2)));
    this.points.placeholder = chosen.length || none ? byItems : automatic;
    const shown = points.trim() || this.points.placeholder || "–";
    const typed = points.trim() && chosen.length && Number(points) !== Number(byItems);
    find("#total", HTMLElement, this.element).textContent =
      `${shown}${extra.trim() && ` + ${extra}`} / ${outOf}${typed ? ` (items: ${byItems})` : ""}`;
  }

  async preview() {
    const text = this.comment.value;
    const box = find("#preview", HTMLElement, this.element);
    const reply = text.trim() ? await askOnce("preview", { text }).catch(() => null) : null;
    if (text !== this.comment.value) return;
    box.innerHTML = reply?.html ?? "";
    box.hidden = !reply;
  }

  refresh() {
    this.showTotal();
    this.suggest();
    if (this.previewed !== this.comment.value) {
      this.previewed = this.comment.value;
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.preview(), PREVIEW_MS);
    }
  }
}
