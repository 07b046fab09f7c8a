/** The page's one Python, in a worker that can be stopped. It loads when first needed. */

import { SITE } from "../../scripts/page.js";

/** @typedef {import("./report.js").Report} Report */

export const SECONDS = 10;

/** Its message is for the reader. */
export class StoppedError extends Error {}

/** @type {{worker: Worker, ready: Promise<unknown>} | undefined} */
let python;
/** @type {{resolve: (reply: Report) => void, reject: (error: Error) => void}[]} Oldest first. */
const waiting = [];

/** @returns {Promise<Report>} */
const nextReply = () => new Promise((resolve, reject) => waiting.push({ resolve, reject }));

/** @param {string} reason */
export function stop(reason) {
  python?.worker.terminate();
  python = undefined;
  for (const { reject } of waiting.splice(0)) reject(new StoppedError(reason));
}

export function start() {
  if (python) return python;
  if (SITE.protocol === "file:") {
    throw new StoppedError("Python cannot start in a page opened as a file. Run: make serve");
  }
  const worker = new Worker(new URL("_static/book/python-worker.js", SITE), { type: "module" });
  const failed = "Python could not be loaded. Check your connection, and try again.";
  let loaded = false;
  worker.onerror = () => stop(failed);
  worker.onmessage = ({ data }) => {
    if (data.crash === undefined) waiting.shift()?.resolve(data);
    else stop(loaded ? `Python crashed, perhaps from too much memory or recursion: ${data.crash}` : failed);
    loaded = true;
  };
  python = { worker, ready: nextReply() };
  // Nobody waits for a start that was only a head start.
  python.ready.catch(() => {});
  return python;
}

/**
 * @param {{answer: string, cell: string, locate: boolean}} request
 * @param {() => void} [onStart] Called once Python has loaded.
 */
export async function run(request, onStart) {
  const { worker, ready } = start();
  await ready;
  onStart?.();
  const late = `Stopped after ${SECONDS} seconds. Is there a loop that never ends?`;
  const timer = setTimeout(() => stop(late), SECONDS * 1000);
  worker.postMessage(request);
  return nextReply().finally(() => clearTimeout(timer));
}
