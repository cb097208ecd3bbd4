// Keeps a session connected: picks a transport, pings, and returns to the session when a link breaks or it moves.

import { Clock } from "./clock.js";
import { CloseCode, describeClose, isPassing } from "./errors.js";
import { Heartbeat } from "./heartbeat.js";
import { Hosts } from "./hosts.js";
import { routesTo } from "./link.js";
import { readMove } from "./move.js";
import { encodePing } from "./outgoing.js";
import { Alarm, REAL_TIMERS } from "./timers.js";

/** @import { RoomRequest } from "./address.js" */
/** @import { Close } from "./errors.js" */
/** @import { Welcome } from "./incoming.js" */
/** @import { Link, Route, Transport, TransportOptions } from "./link.js" */
/** @import { Move } from "./move.js" */
/** @import { Bytes } from "./outgoing.js" */
/** @import { Lane } from "./schema.js" */
/** @import { Timers } from "./timers.js" */

/**
 * @typedef {RoomRequest & TransportOptions
 *   & {url?: string | URL, resume?: boolean, reconnectSeconds?: number, timers?: Timers}} ConnectionOptions
 */

/**
 * @typedef {object} Session
 * @property {() => Bytes} hello
 * @property {() => void} acknowledge
 * @property {(message: Uint8Array) => void} message
 * @property {(close: Close) => void} away
 * @property {() => void} moving
 * @property {(close: Close) => void} close
 */

/** How long a transport may take to open when there is another to try. */
const FALLBACK_MS = 2000;

/** How long any other step of a reconnect may take, or reaching a named host. Otherwise it is up to the platform. */
const ATTEMPT_MS = 10_000;
const FIRST_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 4000;

/** Hosts may pass a client back and forth for a moment, so further hops in a row get a pause. */
const PROMPT_HOPS = 2;
const MAX_JOIN_HOPS = 8;

export class Connection {
  away = false;
  resumable = false;

  /** As the last status said. */
  paused = false;

  /**
   * That of the last welcome.
   * @type {Transport | undefined}
   */
  transport;

  /**
   * Where the session has gone, until that room's welcome.
   * @type {Move | undefined}
   */
  move;

  #options;
  #hosts;
  #session;
  #timers;
  #heartbeat;

  /** Ends an attempt that takes too long, or starts the next. */
  #attempt;
  #deadline;
  #reconnectMs;
  #giveUp = () => {};
  #backoffMs = 0;
  #hops = 0;
  #room = "";
  #hasEnded = false;
  #leave = () => this.end(CloseCode.LEFT, "the page was hidden or closed", true);

  /** @type {{link: Link, transport: Transport, isWelcomed: boolean} | undefined} */
  #current;

  /**
   * @param {ConnectionOptions} options
   * @param {Session} session
   */
  constructor(options, session) {
    const { timers = REAL_TIMERS, reconnectSeconds = 60 } = options;
    if (!(reconnectSeconds > 0)) throw new RangeError(`reconnectSeconds must be above 0, not ${reconnectSeconds}`);
    this.#options = { ...options };
    this.#hosts = new Hosts(options.url, this.#options);
    this.#session = session;
    this.#timers = timers;
    this.#reconnectMs = reconnectSeconds * 1000;
    this.#attempt = new Alarm(timers);
    this.#deadline = new Alarm(timers);
    this.clock = new Clock(timers.now);
    this.#heartbeat = new Heartbeat(timers, {
      ping: () => {
        this.send("unreliable", encodePing(this.clock.ping()));
        session.acknowledge();
      },
      // A session that can't be resumed has nothing to gain by giving up.
      silence: () => this.resumable && this.lose(CloseCode.TIMED_OUT, "the server fell silent"),
    });
    this.#dial(routesTo(options.url, options, options, timers));
    globalThis.addEventListener?.("pagehide", this.#leave);
  }

  get hasDatagrams() {
    return this.transport === "webtransport";
  }

  /**
   * It drops the message unless the link has had its welcome.
   * @param {Lane} lane
   * @param {Bytes} message
   */
  send(lane, message) {
    if (this.#current?.isWelcomed) this.#current.link.send(lane, message);
  }

  /** @param {Welcome} welcome */
  welcomed({ room, resumable, tickSeconds }) {
    this.#room = room;
    this.resumable = resumable && this.#options.resume !== false;
    this.#heartbeat.tickMs = tickSeconds * 1000;
    const current = this.#current;
    if (!current || current.isWelcomed) return;
    current.isWelcomed = true;
    this.#hosts.welcomed();
    this.#hops = 0;
    this.transport = current.transport;
    this.away = false;
    this.#attempt.clear();
    this.#deadline.clear();
    if (this.move) this.clock = new Clock(this.#timers.now);
    else this.clock.restart();
    this.move = undefined;
    this.#heartbeat.start();
    current.link.welcomed();
  }

  /**
   * The link is over, and so is the session unless it outlasts such a cause.
   * @param {number} code
   * @param {string} reason
   */
  lose(code, reason) {
    const mayMove = code === CloseCode.MOVED && this.#options.resume !== false;
    const move = mayMove && readMove(reason, this.#hosts.home);
    if (move) return this.#follow(move, reason);
    if (!this.#outlasts(code)) return this.end(code, reason);
    const isSent = code === CloseCode.ELSEWHERE;
    if (isSent && !this.#hosts.follow(reason)) return this.end(code, reason);
    const wasWelcomed = this.#current?.isWelcomed;
    this.#drop(false);
    if (!isSent && !wasWelcomed) this.#hosts.failed();
    // A room that waits for its database keeps its sessions for as long as that takes.
    if (code === CloseCode.RESTARTING && this.away && this.paused) this.#deadline.set(this.#reconnectMs, this.#giveUp);
    this.#hops = isSent || this.#isJoining ? this.#hops + 1 : 0;
    if (!wasWelcomed) return this.#hops > 0 && this.#hops <= PROMPT_HOPS ? this.#redial() : this.#redialLater();
    this.#goAway(code, reason);
    this.#session.away(describeClose(code, reason));
    if (!this.#hasEnded) this.#redial();
  }

  /**
   * Ends the session.
   * @param {number} code
   * @param {string} reason
   * @param {boolean} [hurries] No later code of the page may get to run.
   */
  end(code, reason, hurries = false) {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    this.away = false;
    this.move = undefined;
    this.#drop(true, hurries || code !== CloseCode.LEFT);
    this.#deadline.clear();
    globalThis.removeEventListener?.("pagehide", this.#leave);
    this.#session.close(describeClose(code, reason));
  }

  /** Whether it has no session yet that it could ask for. */
  get #isJoining() {
    return !this.transport && !this.away;
  }

  /** @param {number} code */
  #outlasts(code) {
    if (!isPassing(code)) return false;
    if (!this.#isJoining) return this.resumable;
    return this.#hops < MAX_JOIN_HOPS && (code === CloseCode.ELSEWHERE || !this.#hosts.isHome);
  }

  /**
   * @param {Move} move
   * @param {string} reason
   */
  #follow(move, reason) {
    const earlier = this.move;
    this.#drop(false);
    this.move = { ...move, game: move.game ?? earlier?.game };
    this.#hosts.moved(move);
    [this.#room, this.resumable, this.#hops] = [move.room, true, 0];
    // Rooms may pass a session round in a circle, so such hops get a pause and no more time.
    if (earlier) return this.#redialLater();
    this.#goAway(CloseCode.MOVED, reason);
    this.#session.moving();
    this.#redial();
  }

  /**
   * @param {number} code
   * @param {string} reason
   */
  #goAway(code, reason) {
    this.away = true;
    this.#backoffMs = 0;
    this.#giveUp = () => this.end(code, `${reason}, and ${this.#reconnectMs / 1000} seconds of reconnecting didn't help`);
    this.#deadline.set(this.#reconnectMs, this.#giveUp);
  }

  #redialLater() {
    this.#backoffMs = Math.min(2 * this.#backoffMs || FIRST_BACKOFF_MS, MAX_BACKOFF_MS);
    // The jitter keeps the clients of a server that restarts from all returning at once.
    this.#attempt.set(this.#backoffMs * (1 - this.#timers.random() / 2), () => this.#redial());
  }

  #redial() {
    if (this.#isJoining) return this.#dial(routesTo(this.#hosts.joinAddress, this.#options, this.#options, this.#timers));
    // The only room of an embedded server may have no name.
    const request = this.#room ? { room: this.#room, create: /** @type {const} */ ("never") } : {};
    const routes = routesTo(this.#hosts.resumeAddress, request, this.#options, this.#timers);
    this.#dial(!this.transport || routes[0]?.transport === this.transport ? routes : routes.reverse());
  }

  /** @param {Route[]} routes Each is tried if the one before fails without a word from the server. */
  #dial([route, ...others]) {
    if (!route) return;
    const isCurrent = () => this.#current?.link === link;
    /** @type {(code: number, reason: string) => void} */
    const close = (code, reason) => {
      if (!isCurrent()) return;
      if (code !== CloseCode.LOST || this.#current?.isWelcomed || others.length === 0) return this.lose(code, reason);
      this.#drop(false);
      this.#dial(others);
    };
    const giveUp = () => close(CloseCode.LOST, `${route.url} didn't answer`);
    const link = route.open({
      open: () => {
        if (!isCurrent()) return;
        if (this.away) this.#attempt.set(ATTEMPT_MS, giveUp);
        else this.#attempt.clear();
        link.send("ordered", this.#session.hello());
      },
      message: (message) => {
        if (!isCurrent()) return;
        this.#heartbeat.heard();
        this.#session.message(message);
      },
      close,
    });
    this.#current = { link, transport: route.transport, isWelcomed: false };
    if (others.length > 0 && route.transport === "webtransport") this.#attempt.set(FALLBACK_MS, giveUp);
    else if (this.away || !this.#hosts.isHome) this.#attempt.set(ATTEMPT_MS, giveUp);
  }

  /**
   * @param {boolean} leaves
   * @param {boolean} [hurries]
   */
  #drop(leaves, hurries = true) {
    const link = this.#current?.link;
    this.#current = undefined;
    this.#attempt.clear();
    this.#heartbeat.stop();
    link?.close(leaves, hurries);
  }
}
