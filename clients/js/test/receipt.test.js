import assert from "node:assert/strict";
import { test } from "node:test";

import { Window } from "../src/receipt.js";

test("a window agrees with a set as far back as it reaches", () => {
  const [window, set] = [new Window(), new Set([0])];
  for (const number of [3, 1, 3, 130, 2, 129, 259, 5, 600, 344, 343, 601]) {
    window.insert(number);
    set.add(number);
    for (let asked = 0; asked < 700; asked++) {
      assert.equal(window.has(asked), asked + 256 >= window.highest ? set.has(asked) : undefined);
    }
  }
});
