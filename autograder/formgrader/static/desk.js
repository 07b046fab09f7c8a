// The desk: one answer at a time, from the queue or by its address, worked from the keyboard.

import { draftOf, keepDraft } from "./drafts.js";
import { MarkForm } from "./form.js";
import { editItem } from "./item.js";
import { ask, askOnce, find, newId, Refusal, showStatus, showTrouble } from "./server.js";

/** @import { Draft } from "./drafts.js" */

const HOLD_MS = 60_000;
const SLOW_MS = 300;
const page = newId();
const main = find("main", HTMLElement);
const { answer: requested, ...scope } = Object.fromEntries(new URLSearchParams(location.search));
const isQueue = Boolean(scope.assignment);

/** @type {{change: number, draft?: Draft}[]} This page's changes, to undo from the last. */
const changes = [];
/** @type {MarkForm | null} */
let form = null;
let isBusy = false;

/**
 * One thing at a time: a key that is pressed before the next answer shows must not mark it.
 * @param {() => unknown} step
 */
async function run(step) {
  if (isBusy) return;
  main.ariaBusy = String((isBusy = true));
  try {
    await step();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const kept = form && draftOf(form.answer) ? " What you entered is kept in this browser." : "";
    if (form && error.status === 422) form.refuse(`Not saved. ${error.message}`);
    else showTrouble(`${kept && "Not saved. "}${error.message}${kept}`);
  } finally {
    main.ariaBusy = String((isBusy = false));
    find("#undo", HTMLElement).hidden = !changes.length;
  }
}

const rest = () => document.querySelector(".work") && find(".work", HTMLElement).focus();

/** @param {{answer: string | null, html: string}} reply */
async function show({ answer, html }) {
  const before = form;
  main.innerHTML = html;
  const query = new URLSearchParams({ ...scope, ...(answer && { answer }) });
  const shown = new URLSearchParams(location.search).get("answer");
  const isStep = Boolean(shown) && shown !== answer;
  const steps = (history.state?.steps ?? 0) + Number(isStep);
  history[isStep ? "pushState" : "replaceState"]({ steps }, "", `?${query}`);
  form = answer ? new MarkForm(find("#mark", HTMLFormElement)) : null;
  if (!form) return find("a", HTMLElement, main).focus();

  const { assignment, question, title } = form.data;
  document.title = title;
  Object.assign(find("#assignment", HTMLAnchorElement), {
    href: `assignment?${new URLSearchParams({ assignment })}`,
    textContent: assignment,
    hidden: false,
  });
  if (before && before.data.question !== question) find(".question", HTMLElement).classList.add("new");
  for (const part of ["[data-do=skip]", ".progress"]) find(part, HTMLElement).hidden = !isQueue;
  find("[data-do=back]", HTMLElement).hidden = !steps;
  rest();
  const { sent } = draftOf(form.answer) ?? {};
  if (sent) await send(form, sent);
}

/** @param {string} answer */
const open = async (answer) => show(await ask("open", { answer, page }));
const next = async () => show(await ask("next", { ...scope, after: form?.answer, page }));

/** @param {MarkForm} from @param {object} sent */
async function send(from, sent) {
  const { answer, draft } = from;
  const fields = find("#fields", HTMLFieldSetElement);
  const focused = document.activeElement;
  keepDraft(answer, { ...draft, sent });
  const goesOn = isQueue && !("remove" in sent);
  const slow = setTimeout(() => (fields.disabled = true), SLOW_MS);
  let reply;
  try {
    const queue = goesOn ? { ...scope, after: answer, page } : {};
    reply = await ask("save", { ...sent, queue }).finally(() => clearTimeout(slow));
  } catch (error) {
    const isStale = error instanceof Refusal && error.status === 409;
    keepDraft(answer, from.isEdited || isStale ? draft : null);
    fields.disabled = false;
    if (focused instanceof HTMLElement) focused.focus();
    if (!(isStale && error instanceof Refusal)) throw error;
    showStatus("");
    await open(answer);
    if (!form?.isInConflict) form?.refuse(`Not saved. ${error.message}`);
    return;
  }
  keepDraft(answer, null);
  changes.push({ change: reply.change, draft });
  showStatus(`Saved: ${reply.summary}.`);
  await (reply.next ? show(reply.next) : goesOn ? next() : open(answer));
}

/** @param {MarkForm} from @param {object} [more] */
function save(from, more) {
  if (from.isInConflict) return from.refuse("First choose whose mark stands, above.");
  const { answer, version, entry } = from;
  const offered = from.items.map((item) => item.value);
  const twins = from.twins?.checked ?? false;
  return send(from, { ...entry, offered, twins, answer, version, request: newId(), ...more });
}

/** @param {{change: number, summary: string}} reply */
async function rubricChanged(reply) {
  changes.push({ change: reply.change });
  showStatus(`Saved: ${reply.summary}.`);
  if (form) await open(form.answer);
}

/** @type {Record<string, () => unknown>} What can be done with no answer on the desk. */
const ANYWHERE = {
  help: () => find("#help", HTMLDialogElement).showModal(),
  back: () => history.state?.steps && history.back(),
  async undo() {
    const last = changes.pop();
    if (!last) return showStatus("Earlier changes can be undone in the assignment's history.");
    const reply = await ask("undo", { change: last.change, request: newId() });
    showStatus("Undone.");
    if (reply.answer ?? form) await open(reply.answer ?? form?.answer);
    if (form && last.draft) {
      form.fill(last.draft.entry); // most often only one thing in it was wrong
      form.edited();
      if (form.isEdited) showStatus("Undone. What you had entered is shown, and is not saved.");
    }
  },
};

/** @type {Record<string, (form: MarkForm, source: HTMLElement) => unknown>} */
const ON_ANSWER = {
  save(from) {
    if (from.isEdited || from.isInConflict) return save(from);
    if (!from.data.waiting) return isQueue ? next() : showStatus("Nothing has changed.");
    const canKeep = from.element.querySelector("[data-do=keep]");
    return canKeep ? from.refuse("Change the mark, or press K to keep it.") : save(from);
  },
  keep(from) {
    const { chosen, none, points } = JSON.parse(from.asServed);
    const isGiven = chosen.length || none || points;
    return save(from, { chosen, none, points: isGiven ? points : from.data.automatic });
  },
  skip() {
    if (!isQueue) return;
    showStatus(form && draftOf(form.answer) ? "Skipped. What you entered is kept, unsaved." : "Skipped.");
    return next();
  },
  remove: (from) => save(from, { remove: true }),
  replace(from) {
    from.version = from.data.version;
    find("#conflict", HTMLElement).hidden = true;
    return save(from);
  },
  discard(from) {
    keepDraft(from.answer, null);
    return isQueue && !from.data.waiting ? next() : open(from.answer);
  },
  all: (from) => from.tickAll(),
  reuse(from, source) {
    from.reuse(source.dataset.text ?? "");
    rest();
  },
  item: (from, source) =>
    editItem(from.data, source.dataset, (reply) => run(() => rubricChanged(reply))),
  take: async ({ answer }) => rubricChanged(await ask("take", { answer, request: newId() })),
  async name({ answer }) {
    find("#name", HTMLElement).innerHTML = (await ask("name", { answer })).html;
    rest();
  },
  async notebook({ answer }) {
    const cells = find("#notebook .cells", HTMLElement);
    cells.innerHTML = (await ask("notebook", { answer })).html;
    find("#notebook", HTMLDialogElement).showModal();
    cells.focus();
    cells.querySelector(".here")?.scrollIntoView({ block: "end" });
  },
  source(_, button) {
    const isTyped = find("#source", HTMLElement).hidden;
    find("#source", HTMLElement).hidden = !isTyped;
    find("#shown", HTMLElement).hidden = isTyped;
    button.ariaPressed = String(Boolean(isTyped));
  },
};

/** @param {string} name @param {HTMLElement} source */
const perform = (name, source) =>
  run(() => (name in ANYWHERE ? ANYWHERE[name]() : form && ON_ANSWER[name](form, source)));

/** @type {Record<string, string>} Each key presses the button that does the same. */
const KEYS = {
  a: "all",
  k: "keep",
  n: "name",
  w: "notebook",
  t: "source",
  u: "undo",
  "?": "help",
  "+": "item",
  arrowright: "skip",
  arrowleft: "back",
};

/** @param {HTMLElement} from @param {number} step */
function moveAmongComments(from, step) {
  const stops = [...main.querySelectorAll("#comment, #reuse li:not([hidden]) button")];
  const stop = stops[stops.indexOf(from) + step];
  if (stop instanceof HTMLElement) stop.focus();
  return Boolean(stop);
}

/** @param {KeyboardEvent} event @param {HTMLElement} target @returns {unknown} Whether it was ours. */
function press(event, target) {
  const key = event.key.toLowerCase();
  const isTyping = target.matches("textarea, input:not([type=checkbox])");
  const isCommand = event.ctrlKey || event.metaKey;
  if (key === "escape") return rest() ?? true;
  if (key === "enter") {
    if (!form || (target.matches("textarea, button, a, summary") && !isCommand)) return false;
    return event.repeat || perform("save", target);
  }
  if (isCommand || event.altKey) return false;
  if (form && ["arrowdown", "arrowup"].includes(key) && target.matches("#comment, #reuse *")) {
    const isAtEnd = form.comment.selectionStart === form.comment.value.length;
    return (!isTyping || isAtEnd) && moveAmongComments(target, key === "arrowup" ? -1 : 1);
  }
  if (isTyping && !(key === "c" && target.matches("input"))) return false; // no number has a C
  // On some keyboards the digits need Shift, so the row of keys counts too.
  const digit = /^\d$/.test(key) ? key : !(key in KEYS) && event.code.match(/^Digit(\d)$/)?.[1];
  if (event.repeat) return Boolean(digit) || key in KEYS;
  if (key in KEYS) {
    const button = document.querySelector(`[data-do=${KEYS[key]}]:not([data-item])`);
    const source = KEYS[key] in ANYWHERE ? target : button;
    return source instanceof HTMLElement && perform(KEYS[key], source);
  }
  if (!form || isBusy) return false;
  // Were a first point, comma or sign dropped, ".5" would be saved as 5.
  const startsNumber = digit || /^[.,\-−]$/.test(key);
  if (key === "p" || (startsNumber && !form.items.length)) {
    form.points.focus();
    form.points.select();
    return key === "p"; // any other key is then typed into the box
  }
  if (key === "c") {
    form.comment.focus();
    form.comment.selectionStart = form.comment.value.length;
    return true;
  }
  const box = key === "i" ? form.twins : digit && [form.none, ...form.items][Number(digit)];
  if (!box) return false;
  box.click();
  box.closest("label")?.scrollIntoView({ block: "nearest" });
  return true;
}

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.isComposing || document.querySelector("dialog[open]")) return;
  if (target instanceof HTMLElement && press(event, target)) event.preventDefault();
});

document.addEventListener("click", (event) => {
  const button = event.target instanceof Element && event.target.closest("[data-do]");
  if (!(button instanceof HTMLElement)) return;
  if (event.detail) rest(); // after a click, Enter should save and not press the button again
  perform(button.dataset.do ?? "", button);
});

// Earlier comments show while the box has the focus, so a click on one must not take it away.
main.addEventListener("mousedown", (event) => {
  if (event.target instanceof Element && event.target.closest("#reuse")) event.preventDefault();
});

// While the server is being asked, the fields stay as they were sent.
for (const kind of ["beforeinput", "click"]) {
  main.addEventListener(kind, (event) => {
    if (isBusy && event.target instanceof Element && event.target.closest("#mark")) event.preventDefault();
  });
}

main.addEventListener("submit", (event) => {
  event.preventDefault();
  perform("save", main);
});

addEventListener("popstate", () => {
  const answer = new URLSearchParams(location.search).get("answer");
  if (isBusy) return location.reload();
  showStatus("");
  run(() => (answer ? open(answer) : next()));
});

setInterval(async () => {
  if (!form || isBusy) return;
  const reply = await askOnce("hold", { answer: form.answer, page }).catch(() => null);
  if (reply?.holder) showStatus(`${reply.holder} has this answer open too.`);
}, HOLD_MS);

// An answer with unsaved typing stays held for a while, as its marker may only be reloading.
addEventListener("pagehide", () => {
  if (form && draftOf(form.answer)) return;
  askOnce("hold", { page }, { keepalive: true }).catch(() => {});
});

run(() => (requested ? open(requested) : next()));
