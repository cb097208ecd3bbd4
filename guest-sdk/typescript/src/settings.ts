// The room's settings, such as those from `--set KEY=VALUE`.

import { ErrorCode, GameError, within } from "./errors";
import { type Field, fieldsOf } from "./fields";
import * as raw from "./raw";
import { settled, type Type } from "./values/type";

/** A class with one field for each setting. */
export type Settings<S extends object = object> = new () => S;

const loaded = new Map<Settings, object>();

export function settingsOf(of: Settings): Field[] {
  const fields = fieldsOf(of);
  const odd = fields.find(({ type }) => !type.parse);
  if (odd) throw new Error(`the setting ${of.name}.${odd.key} must be a bool, a number, a string or an enum`);
  return fields;
}

export function parseSetting<T>(key: string, type: Type<T>, text: string): T {
  try {
    const value = type.parse?.(text);
    if (value === undefined)
      throw new GameError(`its type is ${JSON.stringify(type.schema)}`, ErrorCode.invalid);
    return settled(type, value);
  } catch (error) {
    throw within(`the setting \`${key}\` can't be ${JSON.stringify(text)}`, error);
  }
}

export function readSetting<T>(key: string, type: Type<T>): T | undefined {
  const text = raw.settings.get(key.toWellFormed());
  return text === undefined ? undefined : parseSetting(key, type, text);
}

export function loadSettings<S extends object>(of: Settings<S>): Readonly<S> {
  let settings = loaded.get(of);
  if (!settings) {
    const values = settingsOf(of).map(({ key, name, type, initial }) => [
      key,
      readSetting(name, type) ?? initial,
    ]);
    settings = Object.freeze(Object.assign(new of(), Object.fromEntries(values))) as S;
    loaded.set(of, settings);
  }
  return settings as S;
}
