// The events, world data, timers, signals, requests, letters and settings.

import { data, event, field, GameError, letter, request, signal, t, timer } from "tickhost";

import { Pawn } from "./kinds";
import { note } from "./notes";

export const News = event("News", { type: t.struct({ text: t.string }) });

export const Flash = event("Flash", { lane: "unordered" });

export const Counts = data("Counts", { type: t.struct({ frames: t.u32, ticks: t.u32, contacts: t.u32 }) });

export const Bell = timer("Bell", { type: t.struct({ pitch: t.u8 }) }, ({ world, payload, handle }) => {
  note(world, "on-timer", "", payload.pitch, world.tick, world.tick >= 10 && world.cancelTimer(handle));
});

export const Mend = timer("Mend", { target: Pawn }, ({ entity }) => {
  entity.health += 5;
});

const Numbered = t.struct({ number: t.u32 });

export const Ping = signal("Ping", { type: Numbered });

export const Pong = signal("Pong", { of: "echo", type: Numbered }, ({ world, sender, payload }) => {
  note(world, "on-signal", sender, payload.number);
});

export const Asked = request(
  "Asked",
  { type: t.struct({ what: t.string }) },
  ({ world, payload, answer, error }) => {
    if (error) return note(world, "on-answer", payload.what, error.code);
    note(world, "on-answer", payload.what, 0, answer.version, answer.hasMore);
    for (const { key, text, version, exists } of answer.entries) {
      note(world, "on-answer", `${key}=${text}`, version, exists);
    }
  },
);

export const Gift = letter(
  "Gift",
  { type: t.struct({ coins: t.u32 }), reply: t.u32 },
  ({ world, sender, payload }) => {
    note(world, "on-letter", sender, payload.coins);
    if (payload.coins === 0) throw new GameError("an empty gift");
    return payload.coins + 1;
  },
);

export class Rules {
  motto = field(t.string);
  lives = field(t.u32, { default: 3 });
  scale = field(t.f32, { default: 1 });
  hard = field(t.bool);
}
