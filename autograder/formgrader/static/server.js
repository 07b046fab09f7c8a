// Talk to the server, through a cut connection or a restart.

const RETRY_MS = 1500;
const PATIENCE_MS = 30_000;
const UNREACHABLE = [502, 503, 504];

/** The server heard the request, and changed nothing. */
export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 * @param {ParentNode} [within]
 * @returns {T}
 */
export function find(selector, kind, within = document) {
  const found = within.querySelector(selector);
  if (!(found instanceof kind)) throw new Error(`The page has no ${selector}.`);
  return found;
}

/** @param {string} message Empty when all is well. */
export function showTrouble(message) {
  find("#trouble", HTMLElement).textContent = message;
}

/** @param {string} message */
export function showStatus(message) {
  find("#status", HTMLElement).textContent = message;
}

export const newId = () => crypto.randomUUID().replaceAll("-", "");

/**
 * Try once.
 * @param {string} action
 * @param {object} fields
 * @param {RequestInit} [options]
 * @returns {Promise<any>}
 */
export async function askOnce(action, fields, options) {
  const response = await fetch(`do/${action}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(fields),
    signal: AbortSignal.timeout(PATIENCE_MS),
    ...options,
  });
  if (response.ok) return response.json(); // a proxy's login page fails here, and is no answer
  const { error } = await response.json().catch(() => ({}));
  throw new Refusal(response.status, error ?? `The server answered ${response.status}.`);
}

/**
 * Try until the server answers. A change carries an id, so sending it twice does no harm.
 * @param {string} action
 * @param {object} fields
 * @returns {Promise<any>}
 */
export async function ask(action, fields) {
  const isChange = "request" in fields;
  for (;;) {
    try {
      const reply = await askOnce(action, fields);
      showTrouble("");
      return reply;
    } catch (error) {
      if (error instanceof Refusal && !UNREACHABLE.includes(error.status)) {
        showTrouble("");
        throw error;
      }
      const cause = error instanceof Refusal ? error.message : "The server cannot be reached.";
      showTrouble(
        isChange
          ? `Not saved yet. ${cause} What you entered is kept in this browser. Trying again…`
          : `${cause} Trying again…`,
      );
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}
