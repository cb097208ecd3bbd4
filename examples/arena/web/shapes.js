// How each thing looks. Each is drawn around the origin, facing along x.

/** @typedef {CanvasRenderingContext2D} Pen */

export const GEM_HUE = 45;
const WALL_HUE = 250;
const FULL_HEALTH = 4;

/** @param {number} hue */
export function colour(hue, lightness = 62, alpha = 1) {
  return `hsl(${hue} 95% ${lightness}% / ${alpha})`;
}

/**
 * @param {Pen} pen
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
export function circle(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

const HULL = new Path2D("M26 0 L-16 18 L-8 0 L-16 -18 Z");
const COCKPIT = new Path2D("M13 0 L0 5 L-3 0 L0 -5 Z");
const CROWN = new Path2D("M-9 0 L-11 -12 L-4 -6 L0 -14 L4 -6 L11 -12 L9 0 Z");
const GEM = new Path2D("M0 -12 L9 0 L0 12 L-9 0 Z");
const FACET = new Path2D("M0 -12 L9 0 L0 12 Z");

/**
 * @param {Pen} pen
 * @param {number} hue
 * @param {number} angle
 */
export function ship(pen, hue, angle) {
  glow(pen, hue, 64, 0.35);
  pen.rotate(angle);
  pen.fillStyle = colour(hue, 24);
  pen.strokeStyle = colour(hue, 70);
  pen.lineWidth = 3;
  pen.fill(HULL);
  pen.stroke(HULL);
  pen.fillStyle = "white";
  pen.fill(COCKPIT);
  pen.rotate(-angle);
}

/**
 * A ship's name and health, and a crown for the leader.
 * @param {Pen} pen
 * @param {Record<string, any>} fields
 * @param {boolean} leads
 */
export function badge(pen, { name, hue, health }, leads) {
  pen.font = "600 16px system-ui, sans-serif";
  pen.textAlign = "center";
  pen.fillStyle = colour(hue, 85);
  pen.fillText(name, 0, -44);
  for (let pip = 0; pip < FULL_HEALTH; pip++) {
    pen.fillStyle = colour(hue, 65, pip < health ? 1 : 0.2);
    pen.fillRect((pip - FULL_HEALTH / 2) * 11 + 1, -37, 9, 4);
  }
  if (!leads) return;
  pen.translate(0, -63);
  pen.fillStyle = colour(GEM_HUE);
  pen.fill(CROWN);
}

/**
 * @param {Pen} pen
 * @param {Record<string, any>} fields
 */
export function wall(pen, { angle, radius, length }) {
  /** @param {number} half Half of its thickness. */
  const outline = (half) => {
    pen.beginPath();
    pen.roundRect(-half, -half - length / 2, 2 * half, 2 * half + length, half);
  };
  pen.rotate(angle);
  outline(radius);
  for (const width of [36, 22, 10]) {
    pen.lineWidth = width;
    pen.strokeStyle = colour(WALL_HUE, 68, 0.07);
    pen.stroke();
  }
  pen.fillStyle = colour(WALL_HUE, 15);
  pen.fill();
  pen.lineWidth = 3;
  pen.strokeStyle = colour(WALL_HUE, 76);
  pen.stroke();
  outline(radius - 16);
  pen.fillStyle = colour(WALL_HUE, 66, 0.3);
  pen.fill();
}

/**
 * @param {Pen} pen
 * @param {number} spin
 */
export function gem(pen, spin) {
  glow(pen, GEM_HUE, 30, 0.3);
  pen.scale(0.75 + 0.25 * Math.cos(spin), 1);
  pen.fillStyle = colour(GEM_HUE - 8, 55);
  pen.fill(GEM);
  pen.fillStyle = colour(GEM_HUE + 5, 76);
  pen.fill(FACET);
}

/**
 * @param {Pen} pen
 * @param {number} hue
 * @param {number} angle
 */
export function bolt(pen, hue, angle) {
  pen.rotate(angle);
  pen.scale(1, 0.4);
  glow(pen, hue, 38, 0.9);
  pen.fillStyle = colour(hue, 90);
  pen.beginPath();
  pen.ellipse(0, 0, 15, 7, 0, 0, 2 * Math.PI);
  pen.fill();
}

/**
 * @param {Pen} pen
 * @param {number} hue
 * @param {number} radius
 * @param {number} strength
 */
function glow(pen, hue, radius, strength) {
  const light = pen.createRadialGradient(0, 0, 0, 0, 0, radius);
  light.addColorStop(0, colour(hue, 60, strength));
  light.addColorStop(0.45, colour(hue, 60, strength / 3));
  light.addColorStop(1, colour(hue, 60, 0));
  pen.fillStyle = light;
  pen.fillRect(-radius, -radius, 2 * radius, 2 * radius);
}

/**
 * An entity of a mod, which the page knows nothing else about.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} label
 * @param {Record<string, any>} fields
 */
export function marker(pen, label, { radius, hue }) {
  const tint = Number(hue) || 0;
  circle(pen, 0, 0, radius > 0 ? Number(radius) : 12);
  pen.fillStyle = colour(tint, 60, 0.15);
  pen.fill();
  pen.lineWidth = 3;
  pen.strokeStyle = pen.fillStyle = colour(tint, 70);
  pen.stroke();
  pen.font = "bold 14px system-ui, sans-serif";
  pen.textAlign = "center";
  pen.fillText(label, 0, 5);
}
