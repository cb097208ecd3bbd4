// How each kind looks. The pen's origin is at the entity.

/** @import { Entity } from "./tickhost/index.js" */

/**
 * What the page knows of an entity beyond its fields.
 * @typedef {object} Pose
 * @property {number} x
 * @property {number} y
 * @property {boolean} facesLeft
 * @property {number} walked How far it has come, which times its steps.
 * @property {number} health As last seen.
 * @property {number} flash The seconds for which a wound still shows.
 */

const SIZE = 16;
/** The sheet's second row has a body's other step, or a thing when it is open. */
const COLUMNS = ["Hero", "Slime", "Bat", "Skeleton", "Wraith", "Chest", "Door", "Bones"];

const sheet = new Image();
sheet.src = "sprites.png";

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Entity} entity
 * @param {Pose} pose
 * @param {number} time In seconds.
 */
export function drawEntity(pen, { kind, fields }, pose, time) {
  if (kind === "Door") {
    for (let y = -fields.size.y / 2; y < fields.size.y / 2; y += SIZE) {
      for (let x = -fields.size.x / 2; x < fields.size.x / 2; x += SIZE) sprite(pen, kind, fields.open, x, y);
    }
  } else if (kind === "Portal") {
    portal(pen, time);
  } else if (kind === "Chest") {
    sprite(pen, kind, fields.open);
  } else if (fields.health === 0) {
    sprite(pen, "Bones", false);
  } else if (kind === "Hero") {
    pen.globalAlpha = fields.is_leaving ? 0.4 : 1;
    body(pen, kind, pose, pose.walked / 10);
  } else if (kind === "Monster") {
    if (fields.health < fields.full_health) healthBar(pen, fields.health / fields.full_health);
    body(pen, fields.breed, pose, pose.walked / 12 + time * 2);
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {string} name
 * @param {Pose} pose
 * @param {number} steps
 */
function body(pen, name, { facesLeft, flash }, steps) {
  pen.fillStyle = "#0005";
  pen.beginPath();
  pen.ellipse(0, 4, 6, 2.5, 0, 0, 2 * Math.PI);
  pen.fill();
  if (facesLeft) pen.scale(-1, 1);
  if (flash > 0) pen.globalCompositeOperation = "lighter";
  for (let coats = flash > 0 ? 3 : 1; coats > 0; coats--) sprite(pen, name, steps % 2 >= 1);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} time
 */
function portal(pen, time) {
  pen.fillStyle = "#1b1450";
  pen.beginPath();
  pen.arc(0, 0, 8, 0, 2 * Math.PI);
  pen.fill();
  pen.strokeStyle = "#8fd4ff";
  for (const radius of [2.5, 5, 8]) {
    const turn = (time * 14) / radius;
    pen.beginPath();
    pen.arc(0, 0, radius, turn, turn + 4.5);
    pen.stroke();
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} share
 */
function healthBar(pen, share) {
  pen.fillStyle = "#16121f";
  pen.fillRect(-7, -15, 14, 3);
  pen.fillStyle = "#e5484d";
  pen.fillRect(-6, -14, 12 * share, 1);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {string} name
 * @param {boolean} second Whether to take it from the second row.
 */
function sprite(pen, name, second, x = -SIZE / 2, y = -11) {
  pen.drawImage(sheet, COLUMNS.indexOf(name) * SIZE, second ? SIZE : 0, SIZE, SIZE, x, y, SIZE, SIZE);
}
