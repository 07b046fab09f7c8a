import { element } from "../../scripts/page.js";

/** @typedef {"right" | "wrong" | "neither"} Tone */

/** The box under an answer. A screen reader says its verdict, and can then read the rest. */
export class Feedback {
  verdict = element("p", { className: "verdict", role: "status" });
  details = element("div");
  box = element("div", { className: "feedback" }, this.verdict, this.details);

  /**
   * @param {Tone} tone
   * @param {string} verdict
   * @param {(Node | string)[]} details
   */
  show(tone, verdict, ...details) {
    this.box.dataset.tone = tone;
    if (this.verdict.textContent !== verdict) this.verdict.textContent = verdict;
    this.details.replaceChildren(...details);
  }

  clear() {
    delete this.box.dataset.tone;
    this.verdict.textContent = "";
    this.details.replaceChildren();
  }
}
