// Draws the level and what is in it, by the light of the hero's torch.

import { Effects } from "./effects.js";
import { title } from "./hud.js";
import { drawEntity } from "./sprites.js";

/** @import { Client, Entity, Moment } from "./tickhost/index.js" */
/** @import { Level, Point } from "./level.js" */
/** @import { Pose } from "./sprites.js" */

const DARK = "#07050c";
const FLASH_SECONDS = 0.15;
const SCONCE_RADIUS = 40;

export class Scene {
  /** @type {Level | undefined} */
  level;

  #client;
  #pen;
  #effects = new Effects();
  #time = 0;

  /** @type {WeakMap<Entity, Pose>} */
  #poses = new WeakMap();

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Client} client
   */
  constructor(canvas, client) {
    this.#client = client;
    this.#pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    client.on("event", (name, payload, entity) => {
      const pose = entity && this.#poses.get(entity);
      if (pose && name === "Swung") this.#effects.swing(pose, payload.reach);
      if (pose && name === "Looted") this.#effects.loot(pose, payload.gold);
    });
  }

  /**
   * @param {Moment} moment
   * @param {number} seconds
   */
  draw(moment, seconds) {
    const [pen, client] = [this.#pen, this.#client];
    this.#time += seconds;
    const cast = ["Portal", "Door", "Chest", "Monster", "Hero"]
      .flatMap((kind) => [...client.all(kind)])
      .map((entity) => ({ entity, pose: this.#pose(entity, moment, seconds) }));
    const me = cast.find(({ entity }) => entity.mine)?.pose;
    if (!me || !this.level) return;

    const sight = client.data.Torch.radius;
    this.#lookAt(me, sight);
    pen.drawImage(this.level.picture, 0, 0);
    for (const { entity, pose } of cast) {
      pen.save();
      pen.translate(pose.x, pose.y);
      drawEntity(pen, entity, pose, this.#time);
      pen.restore();
    }
    for (const torch of this.level.torches) {
      if (Math.hypot(torch.x - me.x, torch.y - me.y) < sight) this.#glow(torch, SCONCE_RADIUS, "#ff8a3050");
    }
    this.#glow(me, sight * 0.6, me.flash > 0 ? "#ff202070" : "#ff9a4038");

    pen.font = "bold 6px ui-monospace, monospace";
    pen.textAlign = "center";
    pen.fillStyle = "#ece6d4";
    for (const { entity, pose } of cast) {
      if (entity.kind === "Hero") pen.fillText(entity.fields.name, pose.x, pose.y - 13);
      if (entity.kind === "Portal") pen.fillText(title(entity.fields.room), pose.x, pose.y + 16);
    }
    this.#effects.draw(pen);
    this.#darken(me, sight);
  }

  /**
   * @param {Entity} entity
   * @param {Moment} moment
   * @param {number} seconds
   */
  #pose(entity, moment, seconds) {
    const { x, y } = moment.position(entity);
    const { health } = entity.fields;
    const pose = this.#poses.get(entity) ?? { x, y, facesLeft: false, walked: 0, health, flash: 0 };
    if (Math.abs(x - pose.x) > 0.1) pose.facesLeft = x < pose.x;
    pose.walked += Math.hypot(x - pose.x, y - pose.y);
    pose.flash = health < pose.health ? FLASH_SECONDS : pose.flash - seconds;
    this.#poses.set(entity, Object.assign(pose, { x, y, health }));
    return pose;
  }

  /**
   * Clears the canvas, and sets the pen to the game's units.
   * @param {Point} centre
   * @param {number} sight
   */
  #lookAt({ x, y }, sight) {
    const [pen, { canvas }] = [this.#pen, this.#pen];
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    pen.resetTransform();
    pen.fillStyle = DARK;
    pen.fillRect(0, 0, width, height);
    // A whole zoom and a whole offset keep the pixels square.
    const zoom = Math.max(2, Math.round(Math.min(width, height) / (1.3 * sight)));
    pen.setTransform(zoom, 0, 0, zoom, Math.round(width / 2 - x * zoom), Math.round(height / 2 - y * zoom));
    pen.imageSmoothingEnabled = false;
  }

  /**
   * @param {Point} centre
   * @param {number} radius
   * @param {string} colour
   */
  #glow({ x, y }, radius, colour) {
    const pen = this.#pen;
    const flicker = 0.95 + 0.03 * Math.sin(this.#time * 11) + 0.02 * Math.sin(this.#time * 17 + radius);
    const light = pen.createRadialGradient(x, y, 0, x, y, radius * flicker);
    light.addColorStop(0, colour);
    light.addColorStop(1, "#0000");
    pen.globalCompositeOperation = "lighter";
    pen.fillStyle = light;
    pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
    pen.globalCompositeOperation = "source-over";
  }

  /**
   * It is dark a little short of the view's edge, so an entity is hidden when it arrives or leaves.
   * @param {Point} centre
   * @param {number} sight
   */
  #darken({ x, y }, sight) {
    const pen = this.#pen;
    const { width, height } = pen.canvas;
    const shade = pen.createRadialGradient(x, y, 0, x, y, sight);
    shade.addColorStop(0.35, `${DARK}00`);
    shade.addColorStop(0.7, `${DARK}80`);
    shade.addColorStop(0.96, DARK);
    pen.fillStyle = shade;
    pen.fillRect(x - width / 2, y - height / 2, width, height);
  }
}
