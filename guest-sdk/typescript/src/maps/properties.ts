// Tiled's custom properties, and LDtk's fields.

import type * as raw from "../raw";
import { toVec2, Vec2 } from "../vectors";

/** A reference to an object is a string with its id. */
export type Property = boolean | number | string | Vec2;

function propertyOf(value: raw.Value): Property {
  if (value.tag === "vec2") return toVec2(value.val);
  return value.tag === "signed" ? Number(value.val) : (value.val as Property);
}

/**
 * By name. The parts of a list or a class have names such as `loot.0.item`. A method that is named after a
 * type gives undefined for a property that isn't set, or has another type.
 */
export class Properties extends Map<string, Property> {
  constructor(properties: readonly raw.Property[]) {
    super(properties.map(({ name, value }) => [name, propertyOf(value)]));
  }

  boolean(name: string): boolean | undefined {
    const value = this.get(name);
    return typeof value === "boolean" ? value : undefined;
  }

  number(name: string): number | undefined {
    const value = this.get(name);
    return typeof value === "number" ? value : undefined;
  }

  string(name: string): string | undefined {
    const value = this.get(name);
    return typeof value === "string" ? value : undefined;
  }

  vec2(name: string): Vec2 | undefined {
    const value = this.get(name);
    return value instanceof Vec2 ? value : undefined;
  }

  list(name: string): Property[] {
    const items = [];
    for (let item; (item = this.get(`${name}.${items.length}`)) !== undefined;) items.push(item);
    return items;
  }
}
