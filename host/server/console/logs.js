// Follows a game's log.

import { route } from "./api.js";
import { element, List, make, optionsOf, setText } from "./dom.js";
import { timeOfDay } from "./format.js";
import { poll, Turns } from "./poll.js";

/** @import { Api } from "./api.js" */
/** @import { Line } from "./types.js" */

const LEVELS = ["error", "warn", "info", "debug"];
const REST_MS = 250;
const MAX_KEPT_LINES = 5000;
const MAX_SHOWN_LINES = 500;

export class Logs {
  #api;
  #turns = new Turns();
  /** @type {Line[]} */
  #lines = [];
  #box = element("lines", HTMLElement);
  #level = element("log-level", HTMLSelectElement);
  #room = element("log-room", HTMLSelectElement);
  #following = element("log-follow", HTMLInputElement);
  #showRooms = optionsOf(this.#room);
  /** @type {List<Line>} */
  #list = new List(this.#box, (line) => line, lineRow);

  /** @param {Api} api */
  constructor(api) {
    this.#api = api;
    for (const control of [this.#level, this.#room, this.#following]) {
      control.addEventListener("change", () => this.#show());
    }
    // Scrolling up stops following, and scrolling to the end starts it again.
    const box = this.#box;
    let lastTop = 0;
    box.addEventListener("scroll", () => {
      const isAtEnd = box.scrollHeight - box.scrollTop - box.clientHeight < 4;
      if (isAtEnd || box.scrollTop < lastTop) this.#following.checked = isAtEnd;
      lastTop = box.scrollTop;
    });
  }

  /**
   * @param {string} tenant
   * @param {string} game Empty for none.
   */
  follow(tenant, game) {
    const signal = this.#turns.next();
    this.#lines = [];
    this.#room.value = "";
    this.#show();
    setText("log-error", "");
    if (!game) return;

    let next = 0;
    const ask = async () => {
      // Numbers start again with the server, so after a failure it reads the whole log anew.
      const after = next;
      next = 0;
      const path = route`/tenants/${tenant}/logs?game=${game}&after=${after}&wait=true`;
      /** @type {{lines: Line[], last: number}} */
      const { lines, last } = await this.#api.get(path, signal);
      const earlier = after === 0 || last < after ? [] : this.#lines;
      this.#lines = earlier.concat(lines).slice(-MAX_KEPT_LINES);
      next = last;
      setText("log-error", "");
      this.#show();
    };
    poll({
      signal,
      everyMs: REST_MS,
      isLong: true,
      ask,
      failed: (error) => setText("log-error", error.message),
    });
  }

  /** @param {string[]} names The rooms to offer as filters. */
  offerRooms(names) {
    const chosen = this.#room.value;
    const offered = [...new Set(["", chosen, ...names])].sort();
    this.#showRooms(
      offered.map((value) => ({ value, label: value || "all" })),
      chosen,
    );
  }

  #show() {
    const [rank, room] = [LEVELS.indexOf(this.#level.value), this.#room.value];
    // A line with no room, such as a build's error, is about all of them.
    const wanted = this.#lines.filter(
      (it) => LEVELS.indexOf(it.level) <= rank && (!room || (it.room ?? room) === room),
    );
    this.#list.show(wanted.slice(-MAX_SHOWN_LINES));
    if (this.#following.checked) this.#box.scrollTop = this.#box.scrollHeight;
  }
}

/** @param {Line} line */
function lineRow({ utc_ms: utcMs, level, source, room, module, text }) {
  const origin = make("span", "clip");
  setText(origin, [room, module ?? source].filter(Boolean).join(" · "));
  const node = make(
    "li",
    "",
    make("time", "", timeOfDay(utcMs)),
    make("span", "", level),
    origin,
    make("span", "", text),
  );
  node.dataset.level = level;
  return { node, update() {} };
}
