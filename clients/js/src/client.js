// One session: the socket, the mirror that it feeds, and the commands that await an answer.

import { socketUrl } from "./address.js";
import { Reader } from "./bytes.js";
import { Emitter } from "./emitter.js";
import { CloseCode, ClosedError, CommandError, ProtocolError, describeClose } from "./errors.js";
import { Mirror } from "./mirror.js";
import { VERSION, encodeCommand, encodeHello, encodeRaw } from "./outgoing.js";
import { parseSchema } from "./schema.js";
import { openSocket } from "./socket.js";
import { record } from "./values.js";

/** @import { RoomRequest } from "./address.js" */
/** @import { Close } from "./errors.js" */
/** @import { Entity, Message, Update } from "./mirror.js" */
/** @import { Hello } from "./outgoing.js" */
/** @import { Schema } from "./schema.js" */
/** @import { SocketConstructor } from "./socket.js" */
/** @import { Codec, Value } from "./values.js" */

/** @typedef {Hello & RoomRequest & {url?: string | URL, WebSocket?: SocketConstructor}} Options */

/** @typedef {{paused: boolean, reason: string}} Status */

/**
 * @typedef {{
 *   welcome: [],
 *   schema: [],
 *   spawn: [entity: Entity],
 *   owner: [entity: Entity, previous: number],
 *   change: [entity: Entity, fields: string[]],
 *   data: [name: string, value: Value],
 *   event: [name: string, payload: Value, entity: Entity | undefined],
 *   raw: [bytes: Uint8Array],
 *   refusal: [error: CommandError],
 *   remove: [entity: Entity, why: "deleted" | "left"],
 *   desync: [tick: number],
 *   frame: [update: Update],
 *   status: [status: Status],
 *   close: [close: Close],
 * }} Events
 */

/**
 * @typedef {object} Request
 * @property {string} name
 * @property {Codec} reply
 * @property {(value: Value) => void} resolve
 * @property {(error: Error) => void} reject
 */

const Type = Object.freeze({ WELCOME: 1, FRAME: 2, CLOSE: 3, STATUS: 4 });
const NORMAL_CLOSURE = 1000;
const CLOSE_STATUS_BASE = 4000;

/** A command that succeeds without a reply gets no answer, so only this many names are kept for errors. */
const REMEMBERED_COMMANDS = 1024;

/**
 * Starts to connect. Add listeners at once, and they miss nothing.
 * @param {Options} [options]
 */
export function connect(options) {
  return new Client(options);
}

/** @extends {Emitter<Events>} */
export class Client extends Emitter {
  /**
   * What this client can see, by id.
   * @type {Map<number, Entity>}
   */
  entities = new Map();

  /** World data, by name. */
  data = record();

  /** This session's id, or 0 before the welcome. */
  session = 0;

  /** The name by which others can join this room, or "" before the welcome. */
  room = "";

  /** The tick of the last frame. */
  tick = 0;

  /** Seconds per tick, or 0 before the welcome. */
  tickSeconds = 0;

  /** @type {Schema | undefined} */
  schema;

  /** The number of the schema. It rises with each swap that changes it. */
  generation = 0;

  /** @type {Status} */
  status = { paused: false, reason: "" };

  /**
   * Why the session ended, once it has.
   * @type {Close | undefined}
   */
  closed;

  /** How many of the server's checksums agreed with the mirror, and how many didn't. */
  checksums = { matched: 0, mismatched: 0 };

  #socket;
  #sequence = 0;

  /** @type {Mirror | undefined} */
  #mirror;

  /**
   * Of every schema so far, so that a page that asks for a kind which a swap took away keeps running.
   * @type {Set<string>}
   */
  #kindNames = new Set();

  /** @type {Map<number, Request>} */
  #requests = new Map();

  /** @type {Map<number, string>} */
  #recentCommands = new Map();

  /** @type {{resolve: () => void, reject: (error: Error) => void} | undefined} */
  #joining;

  /** @param {Options} [options] */
  constructor(options = {}) {
    super([
      "welcome", "spawn", "owner", "change", "data", "event", "raw", "refusal", "remove", "desync", "frame",
      "schema", "status", "close",
    ]);
    const hello = encodeHello(options);
    const url = socketUrl(options.url, options);

    /**
     * Resolves when the client first holds all that it can see, or rejects with a `ClosedError`.
     * @type {Promise<void>}
     */
    this.ready = new Promise((resolve, reject) => (this.#joining = { resolve, reject }));
    // An application may listen for "close" instead, and then this rejection isn't an unhandled one.
    this.ready.catch(() => {});

    let loss = `couldn't connect to ${url}`;
    this.#socket = openSocket(url, options.WebSocket);
    this.#socket.addEventListener("open", () => {
      loss = "the connection broke";
      this.#transmit(hello);
    });
    this.#socket.addEventListener("message", ({ data }) => this.#receive(data));
    // Node's WebSocket doesn't always follow an error with a close.
    this.#socket.addEventListener("error", () => this.#end(CloseCode.LOST, loss));
    this.#socket.addEventListener("close", ({ code, reason }) => {
      this.#end(code > CLOSE_STATUS_BASE ? code - CLOSE_STATUS_BASE : CloseCode.LOST, reason || loss);
    });
  }

  /**
   * The entities of a kind that are in view. It looks at every entity.
   * @param {string} kind
   */
  all(kind) {
    if (this.schema && !this.#kindNames.has(kind)) {
      throw undeclared("kind", kind, this.schema.kinds.map(({ name }) => name));
    }
    return [...this.entities.values()].filter((entity) => entity.kind === kind);
  }

  /**
   * This session's entity of a kind with the lowest id, which is also the default target of a command.
   * @param {string} kind
   * @returns {Entity | undefined}
   */
  mine(kind) {
    return this.all(kind).filter((entity) => entity.mine).sort((a, b) => a.id - b.id)[0];
  }

  /**
   * Sends a command without waiting. If it is refused, "refusal" listeners hear of it. Once the session has
   * ended, this does nothing.
   * @param {string} name
   * @param {Value} [payload]
   * @param {number} [target] The id of an entity that this session owns.
   */
  send(name, payload = {}, target = 0) {
    if (this.closed) return;
    const sequence = ++this.#sequence;
    const header = { sequence, generation: this.generation, name, command: this.#command(name), target };
    this.#recentCommands.delete(sequence - REMEMBERED_COMMANDS);
    this.#recentCommands.set(sequence, name);
    this.#transmit(encodeCommand(header, payload));
  }

  /**
   * Sends a command that declares a reply, and gives the reply, a `CommandError` or a `ClosedError`.
   * @param {string} name
   * @param {Value} [payload]
   * @param {number} [target] The id of an entity that this session owns.
   * @returns {Promise<Value>}
   */
  request(name, payload = {}, target = 0) {
    return new Promise((resolve, reject) => {
      if (this.closed) throw new ClosedError(this.closed);
      const { reply } = this.#command(name);
      if (!reply) throw new TypeError(`the command "${name}" declares no reply: use send()`);
      this.send(name, payload, target);
      this.#requests.set(this.#sequence, { name, reply, resolve, reject });
    });
  }

  /**
   * Sends bytes to the game's `on-message`. Once the session has ended, this does nothing.
   * @param {Uint8Array} bytes
   */
  sendRaw(bytes) {
    if (this.closed) return;
    this.#welcomedSchema();
    this.#transmit(encodeRaw(bytes));
  }

  /** Leaves. The mirror keeps its last state. */
  close() {
    this.#end(CloseCode.LEFT, "the client left");
  }

  #welcomedSchema() {
    if (!this.schema) throw new Error("nothing can be sent before the welcome: await client.ready");
    return this.schema;
  }

  /** @param {string} name */
  #command(name) {
    const { commands } = this.#welcomedSchema();
    const command = commands.get(name);
    if (!command) throw undeclared("command", name, [...commands.keys()]);
    return command;
  }

  /** @param {Uint8Array<ArrayBuffer>} bytes */
  #transmit(bytes) {
    if (!this.closed) this.#socket.send(bytes);
  }

  /** @param {ArrayBuffer | string} data */
  #receive(data) {
    if (this.closed) return;
    try {
      if (typeof data === "string") throw new ProtocolError("a message is text");
      this.#handle(new Reader(new Uint8Array(data)));
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      this.#end(CloseCode.MALFORMED, `the server broke the protocol: ${error.message}`);
    }
  }

  /** @param {Reader} reader */
  #handle(reader) {
    switch (reader.u8()) {
      case Type.WELCOME:
        this.#welcome(reader);
        break;
      case Type.FRAME:
        this.#frame(reader);
        break;
      case Type.CLOSE:
        this.#end(reader.varint(), reader.string());
        break;
      case Type.STATUS:
        this.status = { paused: reader.varint() !== 0, reason: reader.string() };
        this.emit("status", this.status);
        break;
    }
  }

  /** @param {Reader} reader */
  #welcome(reader) {
    const { session, generation, tick, tickSeconds, schema, room } = readWelcome(reader);
    if (this.#mirror && session !== this.session) {
      throw new ProtocolError(`a welcome for session ${session} came to session ${this.session}`);
    }
    if (this.#mirror && generation <= this.generation) {
      throw new ProtocolError(`schema generation ${generation} came after ${this.generation}`);
    }
    Object.assign(this, { session, generation, tickSeconds, schema, room });
    for (const { name } of schema.kinds) this.#kindNames.add(name);
    if (this.#mirror) {
      this.#mirror.adopt(schema);
      this.emit("schema");
      return;
    }
    this.tick = tick;
    this.#mirror = new Mirror(schema, session, this.entities, this.data);
    this.emit("welcome");
  }

  /** @param {Reader} reader */
  #frame(reader) {
    if (!this.#mirror) throw new ProtocolError("a frame came before the welcome");
    const update = this.#mirror.apply(reader);
    const desynced = update.checksum !== undefined && update.checksum !== this.#mirror.checksum();
    if (update.checksum !== undefined) this.checksums[desynced ? "mismatched" : "matched"]++;
    this.tick = update.tick;

    for (const entity of update.spawned) this.emit("spawn", entity);
    for (const [entity, previous] of update.reowned) this.emit("owner", entity, previous);
    for (const [entity, fields] of update.changed) this.emit("change", entity, fields);
    for (const name of update.data) this.emit("data", name, this.data[name]);
    for (const message of update.messages) this.#deliver(message);
    for (const [entity, why] of update.removed) this.emit("remove", entity, why);
    if (desynced) this.emit("desync", update.tick);
    this.emit("frame", update);
    if (update.synced) this.#joining?.resolve();
  }

  /** @param {Message} message */
  #deliver(message) {
    if (message.type === "event") return this.emit("event", message.name, message.payload, message.entity);
    if (message.type === "raw") return this.emit("raw", message.bytes);
    const request = this.#requests.get(message.sequence);
    if (message.type === "error") {
      const name = request?.name ?? this.#recentCommands.get(message.sequence);
      const error = new CommandError(name, message.code, message.message);
      if (request) request.reject(error);
      else this.emit("refusal", error);
    } else if (request) {
      const reader = new Reader(message.bytes);
      const value = request.reply.read(reader);
      reader.finish(`the reply to "${request.name}"`);
      request.resolve(value);
    }
    this.#requests.delete(message.sequence);
  }

  /**
   * @param {number} code
   * @param {string} reason
   */
  #end(code, reason) {
    if (this.closed) return;
    this.closed = describeClose(code, reason);
    this.#socket.close(NORMAL_CLOSURE);
    const error = new ClosedError(this.closed);
    this.#joining?.reject(error);
    for (const request of this.#requests.values()) request.reject(error);
    this.#requests.clear();
    this.emit("close", this.closed);
  }
}

/** @param {Reader} reader */
function readWelcome(reader) {
  const version = reader.varint();
  if (version !== VERSION) throw new ProtocolError(`it speaks version ${version}, and this client ${VERSION}`);
  const [session, generation, tick] = [reader.varint(), reader.varint(), reader.varint()];
  const tickSeconds = reader.f64();
  if (!(tickSeconds > 0)) throw new ProtocolError(`a tick can't last ${tickSeconds} seconds`);
  return { session, generation, tick, tickSeconds, schema: parseSchema(reader.string()), room: reader.string() };
}

/**
 * @param {string} what
 * @param {string} name
 * @param {string[]} names
 */
function undeclared(what, name, names) {
  return new TypeError(`the game has no ${what} "${name}"; it has ${names.join(", ") || "none"}`);
}
