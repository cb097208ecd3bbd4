// UTF-8, since the engine has no `TextEncoder`. Its URI functions do the work at native speed.

const CHARACTERS_PER_CALL = 4096;

/** One well-formed sequence, or else as much as one replacement character stands for. */
const SEQUENCE = new RegExp(
  [
    "[\xc2-\xdf][\x80-\xbf]",
    "(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf])[\x80-\xbf]?",
    "(?:\xf0[\x90-\xbf]|\xf4[\x80-\x8f]|[\xf1-\xf3][\x80-\xbf])[\x80-\xbf]{0,2}",
    "[\x80-\xff]",
  ].join("|"),
  "g",
);

/** A string with one character for each UTF-8 byte of `text`. */
export function toBinary(text: string): string {
  return unescape(encodeURIComponent(text.toWellFormed()));
}

function fromBinary(binary: string): string | undefined {
  try {
    return decodeURIComponent(escape(binary));
  } catch {
    return undefined;
  }
}

/** The UTF-8 of a text. Half a surrogate pair becomes U+FFFD. */
export function encodeText(text: string): Uint8Array {
  const binary = toBinary(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

/** The text in UTF-8 bytes. What isn't UTF-8 becomes U+FFFD. */
export function decodeText(bytes: Uint8Array): string {
  let binary = "";
  for (let start = 0; start < bytes.length; start += CHARACTERS_PER_CALL) {
    binary += Reflect.apply(
      String.fromCharCode,
      undefined,
      bytes.subarray(start, start + CHARACTERS_PER_CALL),
    );
  }
  return fromBinary(binary) ?? binary.replace(SEQUENCE, (sequence) => fromBinary(sequence) ?? "\ufffd");
}

/** Bytes as they are, and a text as UTF-8. */
export function bytesOf(content: Uint8Array | string): Uint8Array {
  return typeof content === "string" ? encodeText(content) : content;
}
