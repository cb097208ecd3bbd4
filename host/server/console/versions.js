// A game's versions, and the dialog that deploys one after showing its migration plan.

import { explain } from "./api.js";
import { element, List, make, setTag, setText } from "./dom.js";
import { bytes, counted, timeOfDay } from "./format.js";

/** @import { Api } from "./api.js" */
/** @import { Deployed, Game, Room, Self, Version } from "./types.js" */

/** @typedef {Version & {isCurrent: boolean, rooms: number}} Entry */

export class Versions {
  #api;
  #mayDeploy;
  #gamePath = "";
  #dialog = element("deploy", HTMLDialogElement);
  #confirm = element("deploy-confirm", HTMLButtonElement);
  /** Counts the dialog's requests, so that it shows the answer to the last one only. */
  #asked = 0;
  /** @type {List<Entry>} */
  #list = new List(
    element("versions", HTMLElement),
    ({ version }) => version,
    ({ version }) => this.#row(version),
  );

  /**
   * @param {Api} api
   * @param {Self} self
   */
  constructor(api, self) {
    this.#api = api;
    this.#mayDeploy = self.server === "serve" && self.scope !== "read";
    element("deploy-close", HTMLButtonElement).addEventListener("click", () => this.#dialog.close());
  }

  /**
   * @param {string} gamePath
   * @param {Game | undefined} game
   * @param {Room[]} rooms
   */
  show(gamePath, game, rooms) {
    this.#gamePath = gamePath;
    const entries = (game?.versions ?? []).map((it) => ({
      ...it,
      isCurrent: it.version === game?.version,
      rooms: rooms.filter(({ version }) => version === it.version).length,
    }));
    this.#list.show(entries.sort((a, b) => b.version - a.version));
  }

  /** @param {number} version */
  #row(version) {
    const [title, tag, details] = [make("span", "clip"), make("span", "tag"), make("small", "clip")];
    const button = make("button", "", "Deploy");
    button.ariaLabel = `Deploy version ${version}`;
    button.addEventListener("click", () => this.#plan(this.#gamePath, version));
    /** @param {Entry} entry */
    const update = ({ mod, isCurrent, rooms, bytes: size, uploaded_utc_ms: utcMs }) => {
      setText(title, mod ? `v${version} · ${mod.name}` : `v${version}`);
      setTag(tag, isCurrent ? "current" : mod ? "mod" : "");
      button.hidden = !this.#mayDeploy || isCurrent || Boolean(mod);
      const facts = [rooms && counted(rooms, "room"), utcMs && when(utcMs), size && bytes(size)];
      setText(details, facts.filter(Boolean).join(" · "));
    };
    return { node: make("li", "row", title, make("span", "", tag, button), details), update };
  }

  /**
   * @param {string} gamePath
   * @param {number} version
   */
  async #plan(gamePath, version) {
    setText("deploy-title", `Deploy version ${version}`);
    this.#dialog.showModal();
    const order = { version, allow_data_loss: true, dry_run: true };
    const plan = await this.#ask(gamePath, order, "Working out the migration…");
    if (!plan) return;
    const isLossy = plan.changes.some(({ lossy }) => lossy);
    const lines = plan.changes.map(({ place, what, lossy }) =>
      make("li", lossy ? "error" : "", `${place}: ${what}`),
    );
    const migration = lines.length > 0 ? "Their worlds change like this:" : "The schema stays the same.";
    this.#tell(`All rooms swap to it, with their players connected. ${migration}`, lines);
    setText(this.#confirm, isLossy ? "Deploy, and lose data" : "Deploy");
    this.#confirm.classList.toggle("lossy", isLossy);
    this.#confirm.onclick = () => this.#deploy(gamePath, version, isLossy);
    this.#confirm.hidden = false;
  }

  /**
   * @param {string} gamePath
   * @param {number} version
   * @param {boolean} isLossy
   */
  async #deploy(gamePath, version, isLossy) {
    const outcome = await this.#ask(gamePath, { version, allow_data_loss: isLossy }, "Deploying…");
    if (!outcome) return;
    const refusals = outcome.rooms.filter(({ error }) => error);
    const lines = refusals.map(({ name, error }) =>
      make("li", "error", `${name} stays on its version: ${error}`),
    );
    const rooms = counted(outcome.rooms.length - refusals.length, "running room");
    this.#tell(`Version ${version} is current, and took over ${rooms}.`, lines);
  }

  /**
   * @param {string} gamePath
   * @param {object} order
   * @param {string} meanwhile
   * @returns {Promise<Deployed | undefined>}
   */
  async #ask(gamePath, order, meanwhile) {
    const asked = ++this.#asked;
    this.#confirm.hidden = true;
    this.#tell(meanwhile, []);
    try {
      /** @type {Deployed} */
      const answer = await this.#api.send("POST", `${gamePath}/deploy`, JSON.stringify(order));
      if (asked === this.#asked) return answer;
    } catch (error) {
      if (asked === this.#asked) this.#tell("That failed:", [make("li", "error", explain(error))]);
    }
  }

  /**
   * @param {string} note
   * @param {HTMLElement[]} lines
   */
  #tell(note, lines) {
    setText("deploy-note", note);
    element("deploy-lines", HTMLElement).replaceChildren(...lines);
  }
}

/** @param {number} utcMs */
function when(utcMs) {
  const date = new Date(utcMs);
  const isToday = date.toDateString() === new Date().toDateString();
  return isToday ? timeOfDay(utcMs) : date.toLocaleDateString(undefined, { dateStyle: "medium" });
}
