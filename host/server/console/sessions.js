// The list of a room's sessions.

import { element, List, make, setTag, setText } from "./dom.js";
import { figure, nameOf } from "./format.js";

/** @import { Session, View } from "./types.js" */

const MAX_ROWS = 300;

export class Sessions {
  #chosen = 0;
  /** @type {List<Session>} */
  #list;

  /** @param {(session: Session) => void} choose */
  constructor(choose) {
    this.#list = new List(
      element("sessions", HTMLElement),
      ({ id }) => id,
      (session) => {
        const [title, tag, details] = [make("span", "clip"), make("span", "tag"), make("small", "clip")];
        const button = make("button", "row", title, tag, details);
        button.addEventListener("click", () => choose(session));
        /** @param {Session} latest */
        const update = (latest) => {
          session = latest;
          button.ariaCurrent = String(session.id === this.#chosen);
          setText(title, nameOf(session));
          setTag(tag, session.away ? "away" : `#${session.id}`);
          setText(details, describe(session));
        };
        return { node: make("li", "", button), update };
      },
    );
  }

  /**
   * @param {View | undefined} view
   * @param {number} chosen
   */
  show(view, chosen) {
    const sessions = view?.sessions ?? [];
    this.#chosen = chosen;
    this.#list.show(sessions.slice(0, MAX_ROWS));
    element("sessions", HTMLElement).hidden = !view;
    setText(
      "session-count",
      sessions.length > MAX_ROWS ? `${MAX_ROWS} of ${sessions.length}` : `${sessions.length || ""}`,
    );
  }
}

/** @param {Session} session */
function describe({ in_view: inView, sight, user }) {
  const reach =
    typeof sight === "object"
      ? `radius ${figure(sight.radius)} + ${figure(sight.margin)}`
      : `watches ${sight}`;
  return [`sees ${inView}`, reach, user].filter(Boolean).join(" · ");
}
