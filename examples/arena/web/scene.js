// Draws what the client sees, with the player's ship in the middle.

import { Beams } from "./beams.js";
import { STICK_RADIUS } from "./controls.js";
import * as shapes from "./shapes.js";
import { Sparks } from "./sparks.js";

/** @import { Client, Entity, Moment } from "./tickhost/index.js" */
/** @import { Point, Stick } from "./controls.js" */

const GRID = 100;
const AWAY_OPACITY = 0.3;
const STARS = Array.from({ length: 140 }, () => ({ x: Math.random(), y: Math.random(), depth: Math.random() }));

export class Scene {
  #client;
  #pen;
  #sparks = new Sparks();
  #beams = new Beams();
  #shake = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Client} client
   */
  constructor(canvas, client) {
    const pen = canvas.getContext("2d");
    if (!pen) throw new Error("this browser can't draw on a canvas");
    this.#pen = pen;
    this.#client = client;

    client.on("event", (name, payload, ship) => {
      if (name === "Stopped") this.#sparks.burst(payload.at, payload.hue, 8, 260);
      if (name === "Beam") this.#beams.add(payload);
      if (name !== "Hit" || !ship) return;
      this.#sparks.burst(ship.fields.at, ship.fields.hue, payload.fatal ? 90 : 14, payload.fatal ? 700 : 400);
      if (ship.mine) this.#shake = payload.fatal ? 24 : 10;
    });
    // A gem that only left the view wasn't collected.
    client.on("remove", ({ kind, fields }, why) => {
      if (kind === "Gem" && why === "deleted") this.#sparks.burst(fields.at, shapes.GEM_HUE, 8, 200);
    });
  }

  /**
   * @param {Moment} moment
   * @param {number} seconds
   * @param {Record<string, any>} me The predicted fields of the player's ship.
   * @param {Map<number, Stick>} sticks
   */
  draw(moment, seconds, me, sticks) {
    const [client, pen] = [this.#client, this.#pen];
    const [camera, myShip] = [me.at, client.mine("Ship")];
    const { radius, sight } = client.data.Field;
    this.#clear();
    this.#stars(camera);

    pen.save();
    // The corners of the screen are as far as the server lets a player see.
    const zoom = Math.hypot(innerWidth, innerHeight) / 2 / sight;
    this.#shake *= 0.001 ** seconds;
    pen.translate(innerWidth / 2 + this.#shake * (Math.random() - 0.5), innerHeight / 2 + this.#shake * (Math.random() - 0.5));
    pen.scale(zoom, zoom);
    pen.translate(-camera.x, -camera.y);
    this.#floor(radius);
    this.#sparks.draw(pen, seconds);
    this.#beams.draw(pen, seconds);
    const ofMods = [...client.entities.values()].filter(({ kind }) => kind.includes(":"));
    for (const entity of [...ofMods, ...["Wall", "Gem", "Bolt", "Ship"].flatMap((kind) => client.all(kind))]) {
      const pose = entity === myShip ? me : { at: moment.position(entity), angle: moment.rotation(entity) };
      this.#entity(entity, pose, moment, seconds);
    }
    pen.restore();

    for (const stick of sticks.values()) this.#stick(stick);
  }

  #clear() {
    const { canvas } = this.#pen;
    const [width, height] = [Math.round(innerWidth * devicePixelRatio), Math.round(innerHeight * devicePixelRatio)];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.#pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.#pen.clearRect(0, 0, innerWidth, innerHeight);
    this.#pen.lineJoin = "round";
  }

  /** @param {Point} camera */
  #stars(camera) {
    /** @type {(value: number, size: number) => number} */
    const wrap = (value, size) => ((value % size) + size) % size;
    for (const { x, y, depth } of STARS) {
      this.#pen.fillStyle = shapes.colour(225, 88, 0.15 + 0.5 * depth);
      const left = wrap(x * innerWidth - camera.x * depth * 0.3, innerWidth);
      const top = wrap(y * innerHeight - camera.y * depth * 0.3, innerHeight);
      this.#pen.fillRect(left, top, 1 + depth, 1 + depth);
    }
  }

  /** @param {number} radius */
  #floor(radius) {
    const pen = this.#pen;
    pen.beginPath();
    for (let along = GRID - radius; along < radius; along += GRID) {
      const half = Math.sqrt(radius ** 2 - along ** 2);
      pen.moveTo(along, -half);
      pen.lineTo(along, half);
      pen.moveTo(-half, along);
      pen.lineTo(half, along);
    }
    pen.lineWidth = 1.5;
    pen.strokeStyle = shapes.colour(230, 72, 0.1);
    pen.stroke();
    shapes.circle(pen, 0, 0, radius);
    for (const width of [44, 24, 12, 4]) {
      pen.lineWidth = width;
      pen.strokeStyle = shapes.colour(265, 70, 14 / width ** 2 + 0.04);
      pen.stroke();
    }
  }

  /**
   * @param {Entity} entity
   * @param {Record<string, any>} pose
   * @param {Moment} moment
   * @param {number} seconds
   */
  #entity(entity, { at, angle }, moment, seconds) {
    const { id, kind, fields } = entity;
    if (fields.health === 0 || !at) return;
    const pen = this.#pen;
    pen.save();
    pen.translate(at.x, at.y);
    if (kind.includes(":")) shapes.marker(pen, kind.replace(/.*:/, ""), fields);
    if (kind === "Wall") shapes.wall(pen, fields);
    if (kind === "Gem") shapes.gem(pen, id + (moment.tick + moment.alpha) / 8);
    if (kind === "Bolt") shapes.bolt(pen, fields.hue, angle);
    if (kind === "Ship") {
      const [leader] = this.#client.data.Scoreboard.pilots;
      const isAway = fields.away || (entity.mine && this.#client.away);
      if (isAway) pen.globalAlpha = AWAY_OPACITY;
      shapes.ship(pen, fields.hue, angle);
      shapes.badge(pen, fields, leader?.ship === id && leader.gems > 0);
      if (!isAway) this.#sparks.burst(at, fields.hue, Math.floor(seconds * 60 + Math.random()), 40);
    }
    pen.restore();
  }

  /** @param {Stick} stick */
  #stick({ from, to }) {
    this.#pen.fillStyle = "#ffffff22";
    shapes.circle(this.#pen, from.x, from.y, STICK_RADIUS);
    this.#pen.fill();
    shapes.circle(this.#pen, to.x, to.y, STICK_RADIUS / 2);
    this.#pen.fill();
  }
}
