// The schemas that `fixtures/echo.rs` is built with.

/** @param {[name: string, type: unknown][]} pairs */
const named = (pairs) => pairs.map(([name, type]) => ({ name, type }));

/** @param {Record<string, unknown>} members */
const struct = (members) => ({ struct: named(Object.entries(members)) });

const PLAIN = "bool u8 u16 u32 u64 i8 i16 i32 i64 f32 f64 vec2 vec3 quat string bytes entity".split(" ");
const TEAM = { enum: ["red", "blue"] };

const EVERY_TYPE = struct({
  ...Object.fromEntries(PLAIN.map((type) => [type, type])),
  team: TEAM,
  maybe: { option: "u8" },
  list: { list: { option: TEAM } },
  map: { map: ["u64", struct({ weight: "u8" })] },
});

/** It has each sort of thing that a client can meet, and all that the docs' clients name. */
export const SHIPS = {
  name: "ships",
  hooks: ["on-connect"],
  kinds: [
    {
      name: "Ship",
      position: "at",
      rotation: "angle",
      fields: [
        ...named([["at", "vec2"], ["angle", "f32"], ["team", TEAM]]),
        { name: "name", type: "string", sync: "once", default: "Blue" },
        { name: "energy", type: "u8", audience: "owner", default: 100 },
        { name: "secret", type: "u8", sync: "never" },
      ],
    },
    { name: "Score", fields: named([["points", "u64"]]) },
  ],
  commands: [
    { name: "Echo", type: EVERY_TYPE, reply: EVERY_TYPE },
    { name: "Steer", target: "Ship", type: struct({ thrust: "vec2", aim: "f32", firing: "bool", zapping: "bool" }) },
    { name: "Walk", target: "Ship", input: true, type: struct({ direction: "i8" }) },
    { name: "Buy", type: "u8", reply: "u32" },
    { name: "Quit" },
  ],
  events: named([["Echoed", EVERY_TYPE], ["Hit", struct({ damage: "u8" })], ["Said", "string"]]),
  data: [...named([["round", "u32"], ["leader", { option: "string" }]]), { name: "seed", type: "u64", sync: "never" }],
};

export const HILL = {
  name: "hill",
  mod: {},
  kinds: [{ name: "Zone", fields: named([["radius", "f32"]]) }],
  events: named([["Taken", "bool"]]),
};

/** Keywords, the names of types that the output uses, what every object inherits, and what needs quotes. */
export const ODD_NAMES = [
  ..."class new get readonly default null undefined any never this".split(" "),
  ..."Game Map Array Record Uint8Array fields payload kind".split(" "),
  ..."__proto__ constructor toString hasOwnProperty".split(" "),
  ..."_ game-over a--".split(" "),
];

const ODD_MEMBERS = named(ODD_NAMES.map((name) => [name, { enum: ODD_NAMES }]));
const ODD_STRUCTS = named(ODD_NAMES.map((name) => [name, { struct: ODD_MEMBERS }]));

export const ODD = {
  name: "interface",
  kinds: ODD_NAMES.map((name) => ({ name, fields: ODD_MEMBERS })),
  commands: ODD_STRUCTS.map((command) => ({ ...command, target: command.name, reply: command.type })),
  events: ODD_STRUCTS,
  data: ODD_MEMBERS,
};
