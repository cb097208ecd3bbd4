// WebTransport, falling back, resuming and a bad network, in a real Chromium.

import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { PATIENCE, startBrowser, startGame } from "./support.js";

const RANGE = fileURLToPath(new URL("../games/range", import.meta.url));

/** Passes TCP on to a server, and swallows UDP. */
async function startFirewall(t, url) {
  const sockets = new Set();
  const cut = () => sockets.forEach((socket) => socket.destroy());
  const tcp = createServer((client) => {
    const server = connect(Number(new URL(url).port), "127.0.0.1");
    for (const socket of [client, server]) sockets.add(socket.on("error", () => {}));
    client.pipe(server).pipe(client);
  });
  await once(tcp.listen(0, "127.0.0.1"), "listening");
  const { port } = tcp.address();
  const udp = createSocket("udp4").on("error", () => {}).bind(port, "127.0.0.1");
  t.after(() => [cut(), tcp.close(), udp.close()]);
  return { url: `http://127.0.0.1:${port}`, cut, swallowed: once(udp, "message") };
}

/** Opens a blank page of the server's, with `client` connected over WebTransport. */
async function openRange(browser, url, game = url) {
  const page = await browser.open(`${url}/healthz`);
  await page.evaluate(async (url) => {
    window.tickhost = await import("/tickhost/index.js");
    window.client = window.tickhost.connect({ url, transport: "webtransport", checksums: true });
    await window.client.ready;
  }, game);
  return page;
}

test("the arena falls back where UDP is blocked, and comes back after a cut", PATIENCE, async (t) => {
  const server = await startGame(t, "arena", "--set=bots=0");
  const firewall = await startFirewall(t, server.url);
  const page = await (await startBrowser(t, firewall.url)).join("Blocked");
  await firewall.swallowed;
  await page.locator("#link").getByText(/websocket/i).waitFor();

  const again = page.waitForEvent("websocket");
  firewall.cut();
  await again;
  await page.keyboard.down("Space");
  await page.waitForFunction(() => (document.querySelector("progress")?.value ?? 100) < 90);
  assert.equal(await page.locator("#scores li").count(), 1);
  await server.stop();
});

test("WebTransport in a browser", PATIENCE, async (t) => {
  const server = await startGame(t, RANGE, "--latency=150ms", "--loss=5", "--limit=max_rewind=1min");
  const browser = await startBrowser(t, server.url);
  const page = await openRange(browser, server.url);

  await t.test("all three lanes carry messages both ways", async () => {
    const heard = await page.evaluate(async () => {
      const { client } = window;
      const texts = new Set();
      client.on("raw", (bytes) => texts.add(new TextDecoder().decode(bytes)));
      const say = (lane) => client.sendRaw(new TextEncoder().encode(lane), { lane });
      ["ordered", "unordered"].forEach(say);
      while (texts.size < 3) {
        say("unreliable");
        await client.request("AddSoon", 1);
      }
      return [client.transport, ...[...texts].sort()];
    });
    assert.deepEqual(heard, ["webtransport", "UNRELIABLE", "ordered", "unordered"]);
  });

  await t.test("one's own avatar answers in the next frame, and the server then agrees", async () => {
    const { shown, known, agreed } = await page.evaluate(async () => {
      const { client, tickhost } = window;
      let speed = 0;
      const step = (player, speed, dt) => (player.at.x += speed * dt);
      const predictor = new tickhost.Predictor(client, { command: "Walk", read: () => speed, step });
      let drawn;
      const stop = tickhost.renderLoop(client, (_, seconds) => drawn?.(predictor.update(seconds).at.x));
      const frame = () => new Promise((resolve) => (drawn = resolve));
      await frame();
      speed = 100;
      const [shown, known] = [await frame(), client.mine("Player").fields.at.x];
      while (client.mine("Player").fields.at.x < 50) await frame();
      speed = 0;
      while (Math.abs((await frame()) - client.mine("Player").fields.at.x) > 0.01);
      stop();
      return { shown, known, agreed: client.acknowledgedInput };
    });
    assert.ok(shown > 0 && known === 0 && agreed > 0, JSON.stringify({ shown, known, agreed }));
  });

  await t.test("a shot at what the player saw hits, though the target is long gone", async () => {
    const { seen, present, shots, checksums, rtt } = await page.evaluate(async () => {
      const { client, tickhost } = window;
      const counts = { seen: 0, present: 0, shots: 0 };
      const scene = new tickhost.Interpolator(client);
      while (counts.seen < 20 && counts.shots < 200) {
        const [seen, present] = await client.request("Shoot", scene.sample().position(client.all("Hare")[0]).x);
        Object.assign(counts, { seen: counts.seen + seen, present: counts.present + present, shots: counts.shots + 1 });
      }
      return { ...counts, checksums: client.checksums, rtt: client.roundTrip };
    });
    t.diagnostic(`${seen} of ${shots} shots hit, at a round trip of ${rtt} s`);
    assert.deepEqual([seen, present, checksums.mismatched], [20, 0, 0]);
    assert.ok(checksums.matched > 0 && rtt >= 0.15);
  });

  await t.test("what is sent just before leaving arrives", async () => {
    const leaver = await openRange(browser, server.url);
    const before = await page.evaluate(() => window.client.request("Add", 0));
    await leaver.evaluate(() => {
      for (const command of ["Add", "AddSoon", "Add", "AddSoon"]) window.client.send(command, 10);
      window.client.close();
    });
    await page.waitForFunction(() => window.client.data.Tally.endings.length > 0);
    assert.deepEqual(await page.evaluate(() => [window.client.data.Tally.sum, ...window.client.data.Tally.endings]), [before + 40, 1]);
  });

  await t.test("a foreign page is refused", async () => {
    const other = await startGame(t, RANGE);
    await assert.rejects(openRange(browser, other.url, server.url));
  });
});
