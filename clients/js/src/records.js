// One entity's state, and the records that carry it.

import { Writer, unzigzag } from "./bytes.js";
import { ProtocolError } from "./errors.js";
import { record } from "./values.js";

/** @import { Reader } from "./bytes.js" */
/** @import { Field, Kind, Quantised } from "./schema.js" */
/** @import { Value } from "./values.js" */

const MAX_STEPS = 2 ** 50;
const WIDTH_ESCAPE = 15;

const scratch = new Writer();

/** The values of an entity's fields. A change replaces a value and never alters one. */
export class Row {
  fields = record();

  /**
   * The integers behind each quantised field, by the field's index.
   * @type {number[][]}
   */
  #steps = [];

  /**
   * Reads a full record.
   * @param {Kind} kind
   * @param {boolean} owned
   * @param {Reader} reader
   */
  constructor(kind, owned, reader) {
    this.layout = owned ? kind.ownerRecord : kind.publicRecord;
    for (const field of this.layout) this.#read(field, reader);
  }

  /**
   * Applies a state record, and returns the names of the fields whose values are new.
   * @param {Reader} reader
   */
  setState(reader) {
    const given = this.layout.filter((field) => field.ticks && reader.bits(1) === 1);
    reader.alignBits();
    const changed = given.filter((field) => {
      const [value, print] = [this.fields[field.name], this.#print(field)];
      this.#read(field, reader);
      if (this.#print(field) !== print) return true;
      this.fields[field.name] = value;
      return false;
    });
    return changed.map((field) => field.name);
  }

  /**
   * Applies a change record over `fields`, and returns the names of those that it changed.
   * @param {Field[]} fields
   * @param {Reader} reader
   */
  change(fields, reader) {
    const changed = fields.filter(() => reader.bits(1) === 1);
    for (const field of changed) {
      if (!field.quantised) continue;
      const short = reader.bits(4);
      const width = short === WIDTH_ESCAPE ? reader.bits(6) : short;
      const steps = this.#stepsOf(field).map((last) => last + unzigzag(reader.bits(width)));
      this.#setSteps(field, field.quantised, steps);
    }
    reader.alignBits();
    for (const field of changed) {
      if (!field.quantised) this.fields[field.name] = field.codec.read(reader);
    }
    return changed.map((field) => field.name);
  }

  /**
   * Writes a field as a full record has it.
   * @param {Field} field
   * @param {Writer} writer
   */
  write(field, writer) {
    if (field.quantised) this.#stepsOf(field).forEach((steps) => writer.zigzag(steps));
    else field.codec.write(writer, this.fields[field.name], field.name);
  }

  /** The names of its fields, in the schema's order. */
  names() {
    return this.layout.toSorted((a, b) => a.index - b.index).map((field) => field.name);
  }

  /**
   * The names of the fields that differ in another row of the same kind, or that only one of the two has.
   * @param {Row} other
   */
  differences(other) {
    const longer = this.layout.length > other.layout.length ? this.layout : other.layout;
    return longer.filter((field) => this.#print(field) !== other.#print(field)).map((field) => field.name);
  }

  /**
   * Reads a field as a full record has it.
   * @param {Field} field
   * @param {Reader} reader
   */
  #read(field, reader) {
    if (field.quantised) {
      const steps = Array.from({ length: field.quantised.components }, () => reader.zigzag());
      this.#setSteps(field, field.quantised, steps);
    } else {
      this.fields[field.name] = field.codec.read(reader);
    }
  }

  /** @param {Field} field */
  #print(field) {
    if (!(field.name in this.fields)) return undefined;
    if (field.quantised) return this.#stepsOf(field).join();
    this.write(field, scratch);
    return scratch.take().join();
  }

  /** @param {Field} field */
  #stepsOf(field) {
    return this.#steps[field.index] ?? [];
  }

  /**
   * @param {Field} field
   * @param {Quantised} quantised
   * @param {number[]} steps
   */
  #setSteps(field, quantised, steps) {
    if (steps.some((each) => Math.abs(each) > MAX_STEPS)) {
      throw new ProtocolError(`the field "${field.name}" is more than 2^50 steps from zero`);
    }
    this.#steps[field.index] = steps;
    this.fields[field.name] = dequantise(quantised, steps);
  }
}

/**
 * @param {Quantised} quantised
 * @param {number[]} steps
 * @returns {Value}
 */
function dequantise({ step, axes, f64 }, steps) {
  const numbers = steps.map((each) => (f64 ? each * step : Math.fround(each * step)));
  if (!axes) return numbers[0];
  /** @type {Record<string, number | undefined>} */
  const vector = {};
  axes.forEach((axis, index) => (vector[axis] = numbers[index]));
  return vector;
}
