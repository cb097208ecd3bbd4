// Asks the server again and again, without ever crowding it.

import { ApiError } from "./api.js";

const RETRY_MS = 1000;

/**
 * Runs `ask` until `signal` is aborted: one at a time, and not while the tab is hidden.
 * @param {object} plan
 * @param {AbortSignal} plan.signal
 * @param {number} plan.everyMs
 * @param {boolean} [plan.isLong] The server holds the request on purpose, so a slow answer is no reason to rest.
 * @param {() => Promise<void>} plan.ask
 * @param {(error: ApiError) => void} plan.failed Not called for an error that passes by itself.
 */
export async function poll({ signal, everyMs, isLong = false, ask, failed }) {
  while (!signal.aborted) {
    if (document.hidden) {
      await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
      continue;
    }
    const start = performance.now();
    let restMs = Math.max(everyMs, RETRY_MS);
    try {
      await ask();
      const tookMs = performance.now() - start;
      restMs = isLong ? everyMs : Math.max(everyMs - tookMs, Math.min(tookMs, RETRY_MS));
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof ApiError)) reportError(error);
      else if (!error.isPassing) failed(error);
    }
    await new Promise((resolve) => setTimeout(resolve, restMs));
  }
}

/** Hands out signals, of which each ends the one before. */
export class Turns {
  #current = new AbortController();

  next() {
    this.#current.abort();
    this.#current = new AbortController();
    return this.#current.signal;
  }
}
