// What a client sends: numbered, and kept for as long as it may be answered or have to be sent again.

import { Reader } from "./bytes.js";
import { CommandError, ErrorCode } from "./errors.js";
import { encodeCommand, encodeDatagram, encodeInputs, encodePayload, encodeRaw } from "./outgoing.js";

/** @import { Welcome } from "./incoming.js" */
/** @import { Move } from "./move.js" */
/** @import { Bytes, Call } from "./outgoing.js" */
/** @import { Command, Lane, Schema } from "./schema.js" */
/** @import { Codec, Value } from "./values.js" */

/**
 * It has its reply's type, because the schema may change before the reply comes.
 * @typedef {object} Request
 * @property {string} name
 * @property {Codec} reply
 * @property {(value: Value) => void} resolve
 * @property {(error: Error) => void} reject
 */

/**
 * @typedef {object} Kept
 * @property {number} sequence
 * @property {Bytes} message
 * @property {Call | undefined} call To encode it afresh.
 * @property {boolean} unsent Whether the client has been away ever since.
 */

/**
 * @typedef {object} Line
 * @property {boolean} away
 * @property {Move | undefined} move
 * @property {boolean} resumable
 * @property {boolean} hasDatagrams
 * @property {(lane: Lane, message: Bytes) => void} send
 */

/** Sent all at once, they are within the server's default rates. */
const MAX_KEPT = 768;
const MAX_KEPT_BYTES = 512 << 10;
const REPEATED_INPUTS = 8;
const MAX_DATAGRAM_BYTES = 1100;
const NO_SUCH_COMMAND = 2 ** 32 - 1;

/** A command that succeeds without a reply gets no answer, so only this many names are kept for errors. */
const REMEMBERED_COMMANDS = 1024;

export class Outbox {
  acknowledgedInput = 0;

  #line;
  #sequence = 0;
  #lastInput = 0;
  #keptBytes = 0;

  /** @type {Kept[]} */
  #kept = [];

  /**
   * What the last hello offered to send again. The server counts on it, even if newer messages push it out.
   * @type {Kept[]}
   */
  #offered = [];

  /**
   * The latest, oldest first.
   * @type {Call[]}
   */
  #inputs = [];

  /** @type {Map<number, Request>} */
  #requests = new Map();

  /**
   * Requests that aren't sent again. The next frame has their replies, or none will.
   * @type {number[]}
   */
  #overdue = [];

  /** @type {Map<number, string>} */
  #names = new Map();

  /** @param {Line} line */
  constructor(line) {
    this.#line = line;
  }

  /** For a hello: the lowest sequence number that it can send again. */
  offerOldest() {
    this.#offered = [...this.#kept];
    return this.#kept[0]?.sequence ?? this.#sequence + 1;
  }

  /**
   * Returns the number of an input that was sent, and otherwise 0.
   * @param {Call} call
   * @param {Request} [request]
   */
  command(call, request) {
    const { name, lane, input } = call.command;
    if (input) return this.#line.away ? 0 : this.#input(call);
    if (lane === "unreliable") {
      this.#line.send(lane, encodeCommand(0, call));
      return 0;
    }
    const sequence = this.#sequence + 1;
    this.#reliable(lane, encodeCommand(sequence, call), call);
    this.#names.delete(sequence - REMEMBERED_COMMANDS);
    this.#names.set(sequence, name);
    if (request) this.#requests.set(sequence, request);
    return 0;
  }

  /**
   * @param {Lane} lane
   * @param {Uint8Array} bytes
   */
  raw(lane, bytes) {
    if (lane === "unreliable") return this.#line.send(lane, encodeDatagram(bytes));
    this.#reliable(lane, encodeRaw(this.#sequence + 1, bytes), undefined);
    this.#names.delete(this.#sequence - REMEMBERED_COMMANDS);
  }

  /** @param {number} number */
  acknowledgeInput(number) {
    this.acknowledgedInput = Math.max(this.acknowledgedInput, Math.min(number, this.#lastInput));
  }

  /** @param {{sequence: number, bytes: Uint8Array}} reply */
  reply({ sequence, bytes }) {
    const request = this.#requests.get(sequence);
    if (!request) return;
    const reader = new Reader(bytes);
    const value = request.reply.read(reader);
    reader.finish(`the reply to "${request.name}"`);
    this.#requests.delete(sequence);
    request.resolve(value);
  }

  /**
   * Returns the error, unless a request took it.
   * @param {{sequence: number, code: number, message: string}} refusal
   */
  refuse({ sequence, code, message }) {
    const request = this.#requests.get(sequence);
    const error = new CommandError(request?.name ?? this.#names.get(sequence), code, message);
    this.#requests.delete(sequence);
    request?.reject(error);
    return request ? undefined : error;
  }

  /**
   * Sends again what the game hasn't had.
   * @param {Welcome} welcome
   * @param {Schema} schema
   */
  resume({ generation, resumed, isHandled }, schema) {
    const overdue = new Set(this.#requests.keys());
    this.#kept = [...new Set([...this.#offered.splice(0), ...this.#kept])];
    for (const kept of this.#kept) {
      kept.unsent = false;
      const fresh = resumed?.restored && kept.call ? reencode(kept, kept.call, generation, schema) : undefined;
      if (isHandled(kept.sequence)) continue;
      this.#line.send("ordered", kept.message);
      const request = this.#requests.get(kept.sequence);
      if (request && fresh?.reply) request.reply = fresh.reply;
      if (!fresh || fresh.reply) overdue.delete(kept.sequence);
    }
    this.#overdue = [...overdue];
    this.#keptBytes = this.#kept.reduce((sum, kept) => sum + kept.message.length, 0);
    // Inputs from before are no longer what the player wants.
    this.#inputs = [];
    this.acknowledgedInput = this.#lastInput;
  }

  /** Call this after a frame's answers. */
  giveUpOverdue() {
    for (const sequence of this.#overdue.splice(0)) {
      this.refuse({ sequence, code: ErrorCode.FAILED, message: "its reply was lost with the connection" });
    }
  }

  /** Call this when the session is moved. */
  giveUpReplies() {
    const message = "the session moved to another room before the reply came";
    for (const sequence of [...this.#requests.keys()]) this.refuse({ sequence, code: ErrorCode.FAILED, message });
  }

  /** @param {Error} error */
  close(error) {
    for (const request of this.#requests.values()) request.reject(error);
    this.#requests.clear();
    [this.#kept, this.#offered] = [[], []];
  }

  /**
   * Uses up the next sequence number, unless it throws: the server would wait for one that is left out.
   * @param {Lane} lane
   * @param {Bytes} message
   * @param {Call | undefined} call
   */
  #reliable(lane, message, call) {
    if (this.#line.move) {
      const advice = 'the session is between two rooms: check client.moving, or wait for "move"';
      throw new CommandError(call?.command.name, ErrorCode.FAILED, advice);
    }
    if (this.#line.resumable) this.#keep({ sequence: this.#sequence + 1, message, call, unsent: this.#line.away });
    this.#sequence++;
    this.#line.send(lane, message);
  }

  /** @param {Kept} kept */
  #keep(kept) {
    let [dropped, bytes] = [0, this.#keptBytes + kept.message.length];
    for (; this.#kept.length + 1 - dropped > MAX_KEPT || bytes > MAX_KEPT_BYTES; dropped++) {
      const oldest = this.#kept[dropped] ?? kept;
      if (oldest.unsent) {
        throw new RangeError(
          `at most ${MAX_KEPT} messages of ${MAX_KEPT_BYTES} bytes in all can wait while the client is away: ` +
            'check client.away, or wait for "resume"',
        );
      }
      bytes -= oldest.message.length;
    }
    this.#kept.push(kept);
    this.#kept.splice(0, dropped);
    this.#keptBytes = bytes;
  }

  /** @param {Call} call */
  #input(call) {
    const number = ++this.#lastInput;
    const last = this.#inputs.at(-1);
    const follows = last?.command === call.command && last.target === call.target;
    const most = follows && this.#line.hasDatagrams ? Math.min(REPEATED_INPUTS, number - this.acknowledgedInput) : 1;
    const inputs = (this.#inputs = [...this.#inputs, call].slice(-most));
    for (;; inputs.shift()) {
      const message = encodeInputs(number + 1 - inputs.length, call, inputs);
      if (message.length > MAX_DATAGRAM_BYTES && inputs.length > 1) continue;
      this.#line.send("unreliable", message);
      return number;
    }
  }
}

/**
 * Encodes a kept command for a room whose generations have started again. Returns what it now is, if it fits.
 * @param {Kept} kept
 * @param {Call} call As it was first sent. Its bytes stand in for the payload, which the caller may have altered.
 * @param {number} generation
 * @param {Schema} schema
 * @returns {Command | undefined}
 */
function reencode(kept, call, generation, schema) {
  const command = schema.commands.get(call.command.name);
  const afresh = { ...call, generation, seen: 0 };
  try {
    if (command) {
      const payload = encodePayload(command, call.command.codec.read(new Reader(call.payload)));
      kept.message = encodeCommand(kept.sequence, { ...afresh, command, payload });
      return command;
    }
  } catch (error) {
    if (!(error instanceof TypeError || error instanceof RangeError)) throw error;
  }
  const unfit = { ...call.command, index: NO_SUCH_COMMAND };
  kept.message = encodeCommand(kept.sequence, { ...afresh, command: unfit, payload: new Uint8Array() });
  return undefined;
}
