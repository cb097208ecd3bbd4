// Signs in, and then starts the console. Signing out reloads the page, so nothing of a tenant stays on it.

import { Api } from "./api.js";
import { Directory } from "./directory.js";
import { element, setText } from "./dom.js";
import { poll } from "./poll.js";

/** @import { Self } from "./types.js" */

const TOKEN_KEY = "tickhost-token";
const REFUSAL_KEY = "tickhost-refusal";

const form = element("sign-in", HTMLFormElement);
const input = element("token", HTMLInputElement);
let isLeaving = false;

form.addEventListener("submit", (event) => {
  event.preventDefault();
  signIn(input.value.trim());
});
element("sign-out", HTMLButtonElement).addEventListener("click", () => {
  history.replaceState(null, "", location.pathname);
  signOut("");
});
// Opening a link with a token in a tab that has the console only changes the hash.
addEventListener("hashchange", () => takeLinkedToken() && leave());

takeLinkedToken();
const kept = sessionStorage.getItem(TOKEN_KEY);
if (kept) signIn(kept);
else askForToken(sessionStorage.getItem(REFUSAL_KEY) ?? "");
sessionStorage.removeItem(REFUSAL_KEY);

/** Moves a token from the address bar to the tab's storage, and says whether there was one. */
function takeLinkedToken() {
  const hash = new URLSearchParams(location.hash.slice(1));
  const token = hash.get("token");
  if (token === null) return false;
  sessionStorage.setItem(TOKEN_KEY, token);
  hash.delete("token");
  history.replaceState(null, "", hash.size > 0 ? `#${hash}` : location.pathname);
  return true;
}

/** @param {string} refusal */
function askForToken(refusal) {
  sessionStorage.removeItem(TOKEN_KEY);
  setText("sign-in-error", refusal);
  form.hidden = form.inert = false;
  input.focus();
  input.select();
}

/** @param {string} token */
function signIn(token) {
  if (!/^[!-~]+$/.test(token)) return askForToken("the token is wrong: it has spaces or unusual characters");
  const page = element("console", HTMLElement);
  const api = new Api(token, {
    away: (isAway) => (element("away", HTMLElement).hidden = !isAway),
    refused: (message) => page.hidden || signOut(message),
  });
  const attempts = new AbortController();
  form.inert = true;
  poll({
    signal: attempts.signal,
    everyMs: 0,
    async ask() {
      /** @type {Self} */
      const self = await api.get("/self", attempts.signal);
      attempts.abort();
      sessionStorage.setItem(TOKEN_KEY, token);
      form.remove();
      page.hidden = false;
      page.dataset.server = self.server;
      setText("server", self.server);
      setText("grant", `${self.tenant ?? "operator"}${self.game ? `/${self.game}` : ""} · ${self.scope}`);
      new Directory(api, self);
    },
    failed(error) {
      attempts.abort();
      askForToken(error.message);
    },
  });
}

/** @param {string} refusal */
function signOut(refusal) {
  // A link may just have brought another token, which the refusal of the old one must not remove.
  if (isLeaving) return;
  sessionStorage.removeItem(TOKEN_KEY);
  sessionStorage.setItem(REFUSAL_KEY, refusal);
  leave();
}

function leave() {
  isLeaving = true;
  location.reload();
}
