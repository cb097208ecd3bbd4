// Calls the admin API. The token goes in a header and never in a cookie, so no other page can act with it.

const TIMEOUT_MS = 40_000;
/** No answer at all, or a reverse proxy's word that it got none. */
const AWAY_STATUSES = [0, 502, 503, 504];

export class ApiError extends Error {
  /**
   * @param {number} status 0 if there was no answer.
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  /** Whether the same request may well work in a moment. */
  get isPassing() {
    return this.status === 429 || AWAY_STATUSES.includes(this.status);
  }
}

export class Api {
  #token;
  #listener;

  /**
   * @param {string} token
   * @param {{away: (isAway: boolean) => void, refused: (message: string) => void}} listener
   */
  constructor(token, listener) {
    this.#token = token;
    this.#listener = listener;
  }

  /**
   * Never resolves once `signal` is aborted, so that a late answer can't show under another room's name.
   * @template T
   * @param {string} path
   * @param {AbortSignal} signal
   * @returns {Promise<T>}
   */
  async get(path, signal) {
    try {
      return await this.#call(path, { signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]) });
    } finally {
      signal.throwIfAborted();
    }
  }

  /**
   * @template T
   * @param {"PUT" | "POST" | "PATCH" | "DELETE"} method
   * @param {string} path
   * @param {string} [body] JSON.
   * @returns {Promise<T>}
   */
  send(method, path, body) {
    return this.#call(path, { method, body });
  }

  /**
   * @param {string} path
   * @param {RequestInit} request
   */
  async #call(path, request) {
    const headers = new Headers({ Authorization: `Bearer ${this.#token}` });
    if (request.body) headers.set("Content-Type", "application/json");
    let response, text;
    try {
      response = await fetch(`../v1${path}`, { ...request, headers, cache: "no-store" });
      text = await response.text();
    } catch {
      if (request.signal?.reason?.name !== "AbortError") this.#listener.away(true);
      throw new ApiError(0, "the server doesn't answer");
    }
    const answer = parse(text);
    this.#listener.away(!answer && AWAY_STATUSES.includes(response.status));
    if (response.ok && answer) return answer;
    const message = String(
      answer?.error?.message ?? `the server's answer (${response.status}) isn't the API's`,
    );
    if (response.status === 401) this.#listener.refused(message);
    throw new ApiError(response.status, message);
  }
}

/** @param {string} text */
function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * A template tag for a path, which escapes the names in it.
 * @param {TemplateStringsArray} parts
 * @param {(string | number)[]} names
 */
export function route(parts, ...names) {
  return String.raw(parts, ...names.map(encodeURIComponent));
}

/**
 * What to tell the user about a failed call. Anything else is a bug, and is thrown on.
 * @param {unknown} error
 */
export function explain(error) {
  if (!(error instanceof ApiError)) throw error;
  return error.message;
}
