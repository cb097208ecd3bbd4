// One session as the application sees it: the mirror, its listeners, and ways to send.

import { Reader } from "./bytes.js";
import { Connection } from "./connection.js";
import { Emitter } from "./emitter.js";
import { CloseCode, ClosedError, ProtocolError, describeFault, undeclared } from "./errors.js";
import { EVENT_NAMES } from "./events.js";
import { Inbox } from "./inbox.js";
import { Type, checkLaterWelcome, readPong, readWelcome } from "./incoming.js";
import { checkArrival, firstResume } from "./move.js";
import { Outbox } from "./outbox.js";
import { checkTarget, encodeAck, encodeHello, encodePayload, newKey } from "./outgoing.js";
import { LANES, parseSchema } from "./schema.js";
import { record } from "./values.js";

/** @import { ConnectionOptions } from "./connection.js" */
/** @import { Close } from "./errors.js" */
/** @import { Events, Status } from "./events.js" */
/** @import { CommandArguments, CommandName, Entity, GameTypes, KindName, OwnEntity, Reply } from "./game.js" */
/** @import { Message, Welcome } from "./incoming.js" */
/** @import { Update } from "./mirror.js" */
/** @import { Hello, Resume } from "./outgoing.js" */
/** @import { Lane, Schema } from "./schema.js" */
/** @import { Value } from "./values.js" */

/** @typedef {Hello & ConnectionOptions} Options */

/**
 * Starts to connect. Add listeners at once, and they miss nothing.
 * @template {GameTypes} [G=any] The `Game` from `tickhost generate ts`.
 * @param {Options} [options]
 * @returns {Client<G>}
 */
export function connect(options) {
  return new Client(options);
}

/** @type {WeakMap<object, Schema>} */
const schemas = new WeakMap();

/**
 * The schema of a client's last welcome. Its form is the client's own business, so it is no property.
 * @param {Client} client
 */
export function schemaOf(client) {
  return schemas.get(client);
}

/**
 * @template {GameTypes} [G=any] The `Game` from `tickhost generate ts`.
 * @extends {Emitter<Events<G>>}
 */
export class Client extends Emitter {
  /**
   * What this client can see, by id.
   * @type {Map<number, Entity<G>>}
   */
  entities = new Map();

  /**
   * World data, by name. It is empty until `ready`.
   * @type {G["data"]}
   */
  data = record();

  /** This session's id, or 0 before the welcome. */
  session = 0;

  /** The name by which others can join this room, or "" before the welcome. */
  room = "";

  /** The latest tick of any frame or datagram. It goes back only with a resume or a move. */
  tick = 0;

  /** The tick that the player is looking at, with a fraction, or 0 for the latest. An `Interpolator` sets it. */
  seen = 0;

  /** Seconds per tick, or 0 before the welcome. */
  tickSeconds = 0;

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

  /** @type {Connection} */
  #connection;
  #outbox;

  /** @type {{inbox: Inbox, welcome: Welcome, schema: Schema} | undefined} */
  #joined;

  /**
   * Of every schema so far, so that a page that asks for a kind which a swap or a move took away keeps running.
   * @type {Set<string>}
   */
  #kindNames = new Set();

  /** @type {{resolve: () => void, reject: (error: Error) => void} | undefined} */
  #joining;

  /** @param {Options} [options] */
  constructor(options = {}) {
    super(EVENT_NAMES);
    const key = options.resume === false ? undefined : newKey();
    const hello = encodeHello(options, key);
    this.#connection = new Connection(options, {
      hello: () => (this.away ? encodeHello(options, key, this.#whereItLeftOff()) : hello),
      acknowledge: () => this.#acknowledge(),
      message: (message) => this.#receive(message),
      away: (close) => this.emit("away", close),
      moving: () => this.#outbox.giveUpReplies(),
      close: (close) => this.#end(close),
    });
    this.#outbox = new Outbox(this.#connection);

    /**
     * Resolves when the client first holds all that it can see, or rejects with a `ClosedError`.
     * @type {Promise<void>}
     */
    this.ready = new Promise((resolve, reject) => (this.#joining = { resolve, reject }));
    // An application may listen for "close" instead, and then this rejection isn't an unhandled one.
    this.ready.catch(() => {});
  }

  /** Which one the last welcome came over. */
  get transport() {
    return this.#connection.transport;
  }

  /** Whether it has lost its connection, and is trying to resume or is `moving`. */
  get away() {
    return this.#connection.away;
  }

  /** Whether it has left a room, and awaits the welcome of the next. */
  get moving() {
    return this.#connection.move !== undefined;
  }

  /** The round trip in seconds, or 0 before the first pong. */
  get roundTrip() {
    return this.#connection.clock.rttMs / 1000;
  }

  /** The number of the last input that its target's state takes in. */
  get acknowledgedInput() {
    return this.#outbox.acknowledgedInput;
  }

  /** The game's time now, in seconds, or 0 before the first pong. It goes back only after a resume or a move. */
  serverTime() {
    return this.#connection.clock.gameMs() / 1000;
  }

  /** Likewise the server's time of day, in milliseconds since 1970. */
  serverUtcMs() {
    return this.#connection.clock.utcMs();
  }

  /**
   * The entities of a kind that are in view. It looks at every entity.
   * @template {KindName<G>} K
   * @param {K} kind
   * @returns {Entity<G, K>[]}
   */
  all(kind) {
    const schema = schemas.get(this);
    if (schema && !this.#kindNames.has(kind)) throw undeclared("kind", kind, schema.kinds.map(({ name }) => name));
    return /** @type {Value} */ ([...this.entities.values()].filter((entity) => entity.kind === kind));
  }

  /**
   * This session's entity of a kind with the lowest id, which is also the default target of a command.
   * @template {KindName<G>} K
   * @param {K} kind
   * @returns {OwnEntity<G, K> | undefined}
   */
  mine(kind) {
    return /** @type {Value} */ (this.all(kind).filter((entity) => entity.mine).sort((a, b) => a.id - b.id)[0]);
  }

  /**
   * Sends a command without waiting. If it is refused, "refusal" listeners hear of it. Once the session has
   * ended, this does nothing.
   * @template {CommandName<G>} C
   * @param {C} name
   * @param {CommandArguments<G, C>} rest The payload, and the id of an entity that this session owns.
   * @returns {number} The number of an input that was sent, and otherwise 0.
   */
  send(name, ...rest) {
    return this.closed ? 0 : this.#outbox.command(this.#call(name, rest));
  }

  /**
   * Sends a command that declares a reply, and gives the reply, a `CommandError` or a `ClosedError`.
   * @template {CommandName<G, "reply">} C
   * @param {C} name
   * @param {CommandArguments<G, C>} rest The payload, and the id of an entity that this session owns.
   * @returns {Promise<Reply<G, C>>}
   */
  request(name, ...rest) {
    return new Promise((resolve, reject) => {
      if (this.closed) throw new ClosedError(this.closed);
      const call = this.#call(name, rest);
      const { reply } = call.command;
      if (!reply) throw new TypeError(`the command "${name}" declares no reply: use send()`);
      this.#outbox.command(call, { name, reply, resolve, reject });
    });
  }

  /**
   * Sends bytes to the game's `on-message`, or on the unreliable lane to `on-datagram`. Once the session has ended,
   * this does nothing.
   * @param {Uint8Array} bytes
   * @param {{lane?: Lane}} [options]
   */
  sendRaw(bytes, { lane = "ordered" } = {}) {
    if (this.closed) return;
    this.#welcomedSchema();
    if (!(bytes instanceof Uint8Array)) throw new TypeError("raw bytes must be a Uint8Array");
    if (!LANES.includes(lane)) throw new TypeError(`lane must be one of ${LANES.join(", ")}`);
    this.#outbox.raw(lane, bytes);
  }

  /** Leaves. The mirror keeps its last state. */
  close() {
    this.#connection.end(CloseCode.LEFT, "the client left");
  }

  /**
   * What the server sends is checked against its schema, and is taken to fit `G`.
   * @returns {Client}
   */
  get #untyped() {
    return this;
  }

  #welcomedSchema() {
    const schema = schemas.get(this);
    if (!schema) throw new Error("nothing can be sent before the welcome: await client.ready");
    return schema;
  }

  /**
   * @param {string} name
   * @param {Value[]} rest
   */
  #call(name, [value = {}, target = 0]) {
    const { commands } = this.#welcomedSchema();
    const command = commands.get(name);
    if (!command) throw undeclared("command", name, [...commands.keys()]);
    const { generation, seen } = this;
    return { command, generation, seen, target: checkTarget(command, target), payload: encodePayload(command, value) };
  }

  /** @returns {Resume | undefined} */
  #whereItLeftOff() {
    if (this.#connection.move) return firstResume(this.#connection.move);
    if (!this.#joined) return undefined;
    const { inbox: { receipt }, welcome: { session, life } } = this.#joined;
    return { session, life, tick: this.tick, oldest: this.#outbox.offerOldest(), receipt };
  }

  #acknowledge() {
    if (this.#joined) this.#connection.send("unreliable", encodeAck(this.#joined.inbox.receipt));
  }

  /** @param {Uint8Array} message */
  #receive(message) {
    try {
      this.#handle(new Reader(message));
      if (this.#joined?.inbox.takeAck() && this.#connection.hasDatagrams) this.#acknowledge();
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      this.#connection.end(CloseCode.MALFORMED, describeFault(error.message));
    }
  }

  /** @param {Reader} reader */
  #handle(reader) {
    switch (reader.u8()) {
      case Type.WELCOME:
        return this.#welcome(readWelcome(reader));
      case Type.FRAME:
        return this.#inbox().frame(reader.take(reader.remaining));
      case Type.DATAGRAM:
        return this.#inbox().datagram(reader.take(reader.remaining));
      case Type.BATCH:
        return this.#inbox().batch(reader.take(reader.remaining));
      case Type.CLOSE:
        return this.#connection.lose(reader.varint(), reader.string());
      case Type.STATUS:
        return this.#setStatus({ paused: reader.varint() !== 0, reason: reader.string() });
      case Type.PONG:
        return this.#connection.clock.pong(readPong(reader));
    }
  }

  #inbox() {
    if (!this.#joined || this.away) throw new ProtocolError("a frame came before the welcome");
    return this.#joined.inbox;
  }

  /** @param {Welcome} welcome */
  #welcome(welcome) {
    const { session, generation, tick, tickSeconds, schemaText, room, resumed } = welcome;
    const [{ move }, isFirst] = [this.#connection, !this.#joined];
    if (move) checkArrival(welcome, move);
    if (move) this.#forgetRoom();
    if (this.closed) return;
    const before = this.#joined;
    if (before) checkLaterWelcome(welcome, before.welcome, this.away);
    const isSame = resumed && schemaText === before?.welcome.schemaText && tickSeconds === this.tickSeconds;
    const schema = isSame ? before.schema : parseSchema(schemaText);
    const inbox = before?.inbox ?? new Inbox(welcome, schema, this.#untyped, {
      frame: (update) => {
        this.#tell(update);
        this.#outbox.giveUpOverdue();
      },
      datagram: (update) => this.#tell(update),
      batch: (messages) => messages.forEach((message) => this.#deliver(message)),
    });
    this.#joined = { inbox, welcome, schema };
    Object.assign(this, { session, generation, tickSeconds, room });
    schemas.set(this, schema);
    if (!before || resumed) Object.assign(this, { tick, seen: 0 });
    for (const { name } of schema.kinds) this.#kindNames.add(name);
    this.#connection.welcomed(welcome);
    if (before || move) inbox.welcome(welcome, schema);
    if (isFirst) this.emit("welcome");
    if (before && resumed) this.#outbox.resume(welcome, schema);
    if (before && !isSame) this.emit("schema");
    // As for a new client, a status follows if the room is still paused.
    if (resumed && this.status.paused) this.#setStatus({ paused: false, reason: "" });
    if (move) this.emit("move", { room, game: move.game });
    else if (before && resumed) this.emit("resume", resumed);
  }

  /** The client is still `moving`, so what a listener sends about an old entity can't reach the new room. */
  #forgetRoom() {
    const entities = [...this.entities.values()];
    this.entities.clear();
    for (const entity of entities) this.emit("remove", entity, "left");
    for (const name of Object.keys(this.data)) delete this.data[name];
    this.#joined = undefined;
    this.#outbox = new Outbox(this.#connection);
  }

  /** @param {Status} status */
  #setStatus(status) {
    this.status = status;
    this.#connection.paused = status.paused;
    this.#connection.clock.setPaused(status.paused);
    this.emit("status", status);
  }

  /** @param {Update} update */
  #tell(update) {
    if (this.closed) return;
    const desynced = update.checksum !== undefined && update.checksum !== this.#joined?.inbox.mirror.checksum();
    if (update.checksum !== undefined) this.checksums[desynced ? "mismatched" : "matched"]++;
    this.tick = Math.max(this.tick, update.tick);
    this.#outbox.acknowledgeInput(update.input);

    const client = this.#untyped;
    // An entity whose id has gone to another is removed first, or a listener would take it for the new one.
    for (const [entity, why] of update.removed) if (this.entities.has(entity.id)) client.emit("remove", entity, why);
    for (const entity of update.spawned) client.emit("spawn", entity);
    for (const [entity, previous] of update.reowned) client.emit("owner", entity, previous);
    for (const [entity, fields] of update.changed) client.emit("change", entity, fields);
    for (const name of update.data) client.emit("data", name, this.data[name]);
    for (const message of update.messages) this.#deliver(message);
    for (const [entity, why] of update.removed) if (!this.entities.has(entity.id)) client.emit("remove", entity, why);
    if (desynced) this.emit("desync", update.tick);
    client.emit("frame", update);
    if (update.synced) this.#joining?.resolve();
  }

  /** @param {Message} message */
  #deliver(message) {
    if (message.type === "event") return this.#untyped.emit("event", message.name, message.payload, message.entity);
    if (message.type === "raw") return this.emit("raw", message.bytes);
    if (message.type === "reply") return this.#outbox.reply(message);
    const error = this.#outbox.refuse(message);
    if (error) this.emit("refusal", error);
  }

  /** @param {Close} close */
  #end(close) {
    this.closed = close;
    const error = new ClosedError(close);
    this.#joining?.reject(error);
    this.#outbox.close(error);
    this.emit("close", close);
  }
}
