// Watches one room: polls its view for the panels that show it, and pauses and steps it.

import { explain } from "./api.js";
import { WorldData } from "./data.js";
import { element, setTag, setText } from "./dom.js";
import { Entities } from "./entities.js";
import { duration } from "./format.js";
import { Inspector } from "./inspector.js";
import { WorldMap } from "./map.js";
import { Meters } from "./meters.js";
import { poll, Turns } from "./poll.js";
import { Sessions } from "./sessions.js";

/** @import { Api } from "./api.js" */
/** @import { Room, Self, Session, View } from "./types.js" */

const POLL_MS = 125;
const UNLOADED = "This room isn't loaded. It loads when a player joins.";
const READ_ONLY = "The map, sessions, entities, charts, pause and step need a token with the scope deploy.";

export class RoomPanel {
  #api;
  #mayLook;
  #turns = new Turns();
  /** Of the room that is being polled. */
  #path = "";
  /** @type {View | undefined} */
  #view;
  /** The chosen entity's id, or 0. */
  #entity = 0;
  /** The chosen session's id, or 0. */
  #session = 0;
  /** Commands go one after another, so that no click is lost or overtaken. */
  #commands = Promise.resolve();

  #pause = element("pause", HTMLButtonElement);
  #step = element("step", HTMLButtonElement);
  #state = element("room-state", HTMLElement);
  #map = new WorldMap((id) => this.#choose(id));
  #entities = new Entities((id) => this.#seek(id));
  #sessions = new Sessions((session) => this.#chooseSession(session));
  #data = new WorldData();
  #meters = new Meters();
  #inspector;

  /**
   * @param {Api} api
   * @param {Self} self
   */
  constructor(api, self) {
    this.#api = api;
    this.#mayLook = self.scope !== "read";
    this.#inspector = new Inspector(api);
    this.#pause.addEventListener("click", () =>
      this.#command(this.#view?.paused ? "DELETE" : "PUT", "pause"),
    );
    this.#step.addEventListener("click", () => this.#command("POST", "step"));
    this.#forget("");
  }

  /**
   * @param {string} path
   * @param {Room} room
   */
  open(path, room) {
    if (!this.#mayLook) this.close(READ_ONLY);
    else if (room.state === "unloaded") this.close(UNLOADED);
    else if (path !== this.#path) this.#watch(path);
    setText("room-name", room.name);
    if (!this.#view) setTag(this.#state, room.state);
  }

  /** @param {string} why */
  close(why) {
    if (this.#path) {
      this.#path = "";
      this.#turns.next();
      this.#forget(why);
    }
    setText("no-view", why);
    setText("room-name", "");
    setTag(this.#state, "");
  }

  /** @param {string} path */
  #watch(path) {
    const signal = this.#turns.next();
    this.#path = path;
    this.#forget("Loading…");
    poll({
      signal,
      everyMs: POLL_MS,
      ask: async () => {
        /** @type {View} */
        const view = await this.#api.get(`${path}/view`, signal);
        this.#view = view;
        setText("no-view", "");
        this.#meters.add(view);
        this.#show();
      },
      failed: (error) => this.#forget(error.message),
    });
  }

  /** @param {string} why */
  #forget(why) {
    this.#view = undefined;
    this.#session = 0;
    this.#meters.clear();
    this.#map.reset();
    this.#choose(0);
    setText("no-view", why);
    setText("room-error", "");
  }

  #show() {
    const view = this.#view;
    this.#pause.disabled = !view;
    this.#step.disabled = !view?.paused;
    setText(this.#pause, view?.paused ? "Resume" : "Pause");
    this.#pause.classList.toggle("primary", Boolean(view?.paused));
    element("clock", HTMLElement).style.visibility = view ? "" : "hidden";
    setText("tick", view ? String(view.tick) : "");
    setText("time", view ? duration(view.time) : "");
    if (view) setTag(this.#state, view.failing ? "failing" : view.paused ? "paused" : "running");

    this.#map.show(view, this.#entity, this.#session);
    this.#entities.show(view, this.#entity);
    this.#sessions.show(view, this.#session);
    this.#inspector.note(view);
    this.#data.show(view);
  }

  /** @param {number} id Of an entity, or 0 for none. */
  #choose(id) {
    this.#entity = id;
    this.#inspector.open(id ? `${this.#path}/entities/${id}` : "");
    this.#show();
  }

  /**
   * Chooses an entity, and brings it into the map's sight.
   * @param {number} id
   */
  #seek(id) {
    this.#choose(id);
    this.#map.reveal(id);
  }

  /** @param {Session} session */
  #chooseSession({ id, sight }) {
    this.#session = this.#session === id ? 0 : id;
    const anchor = typeof sight === "object" ? sight.anchor : null;
    const entity = anchor ?? this.#view?.entities.find(([, , owner]) => owner === id)?.[0];
    if (this.#session && entity) this.#seek(entity);
    else this.#show();
  }

  /**
   * @param {"PUT" | "POST" | "DELETE"} method
   * @param {string} name
   */
  #command(method, name) {
    const path = `${this.#path}/${name}`;
    this.#commands = this.#commands
      .then(() => this.#api.send(method, path))
      .then(() => "", explain)
      .then((error) => setText("room-error", error));
  }
}
