// The live map: its legend, and panning, zooming and picking with the pointer and the keys.

import { Camera } from "./camera.js";
import { element, freshContext, List, make, setText } from "./dom.js";
import { Painter, pathOf } from "./paint.js";
import { colourOf, swatch } from "./palette.js";
import { extentOf, sceneOf } from "./scene.js";

/** @import { Point } from "./outline.js" */
/** @import { Mark, Scene } from "./scene.js" */
/** @import { View } from "./types.js" */

/** @typedef {{name: string, count: number, index: number}} Kind */

const PICK_PX = 10;
/** A press that moves less than this is a click. */
const DRAG_PX = 4;
const KEY_PAN_PX = 60;
const KEY_ZOOM = 1.4;

export class WorldMap {
  #canvas = element("map", HTMLCanvasElement);
  #colliders = element("show-colliders", HTMLInputElement);
  #interest = element("show-interest", HTMLInputElement);
  #camera = new Camera();
  /** @type {View | undefined} */
  #view;
  /** @type {Scene} */
  #scene = { marks: [], watchers: [] };
  #chosen = { entity: 0, session: 0 };
  /** @type {Set<string | undefined>} */
  #hiddenKinds = new Set();
  /** @type {List<Kind>} */
  #legend = new List(
    element("kinds", HTMLElement),
    ({ name, index }) => `${index} ${name}`,
    (it) => this.#kindRow(it),
  );
  /** Until the user moves the camera, it fits anew when an entity is out of sight. */
  #isAutomatic = true;
  #mustFit = true;
  #isDue = false;

  /** @param {(id: number) => void} choose Gets 0 for none. */
  constructor(choose) {
    this.#listenToPointer(choose);
    this.#listenToKeys(choose);
    element("fit", HTMLButtonElement).addEventListener("click", () => this.#fit());
    for (const box of [this.#colliders, this.#interest]) box.addEventListener("change", () => this.#redraw());
    new ResizeObserver(() => (this.#isAutomatic ? this.#fit() : this.#redraw())).observe(this.#canvas);
  }

  /** Gets ready for another room. */
  reset() {
    this.#hiddenKinds.clear();
    this.#fit();
  }

  /**
   * @param {View | undefined} view
   * @param {number} entity The chosen one's id.
   * @param {number} session The chosen one's id.
   */
  show(view, entity, session) {
    if (view !== this.#view) this.#scene = view ? sceneOf(view) : { marks: [], watchers: [] };
    this.#view = view;
    this.#chosen = { entity, session };
    this.#legend.show(view?.kinds.map((kind, index) => ({ ...kind, index })) ?? []);
    setText("map-note", view ? noteOn(view) : "");
    this.#redraw();
  }

  /** @param {number} id An entity, to centre on if it is out of sight. */
  reveal(id) {
    const mark = this.#scene.marks.find((mark) => mark.id === id);
    if (mark && !this.#sees(mark)) this.#steer((camera) => ([camera.x, camera.y] = mark.at));
  }

  /** @param {Mark} mark */
  #sees({ at: [x, y] }) {
    return this.#camera.sees({ left: x, top: y, right: x, bottom: y });
  }

  #shownMarks() {
    return this.#scene.marks.filter(({ kind }) => !this.#hiddenKinds.has(this.#view?.kinds[kind]?.name));
  }

  #fit() {
    this.#isAutomatic = this.#mustFit = true;
    this.#redraw();
  }

  /** @param {(camera: Camera) => unknown} move */
  #steer(move) {
    this.#isAutomatic = this.#mustFit = false;
    move(this.#camera);
    this.#redraw();
  }

  #redraw() {
    if (!this.#isDue) requestAnimationFrame(() => this.#draw());
    this.#isDue = true;
  }

  #draw() {
    this.#isDue = false;
    const { context, width, height } = freshContext(this.#canvas);
    const [marks, { watchers }, { entity, session }] = [this.#shownMarks(), this.#scene, this.#chosen];
    Object.assign(this.#camera, { width, height });
    if (this.#mustFit || (this.#isAutomatic && !marks.every((mark) => this.#sees(mark)))) {
      this.#camera.fit(extentOf(marks));
      this.#mustFit = marks.length === 0;
    }
    const painter = new Painter(context, this.#camera);
    painter.grid();
    if (this.#interest.checked) painter.sights(watchers, session);
    if (this.#colliders.checked) painter.colliders(marks, entity);
    painter.dots(marks, entity);
    painter.names(watchers, session);
  }

  /**
   * The entity nearest to a pixel, or else the one with the smallest solid collider over it, or else 0.
   * @param {Point} pixel
   */
  #pick([x, y]) {
    const marks = this.#shownMarks();
    let best = { id: 0, score: PICK_PX };
    for (const { id, at } of marks) {
      const [markX, markY] = this.#camera.toScreen(at);
      const score = Math.hypot(markX - x, markY - y);
      if (score <= best.score) best = { id, score };
    }
    if (best.id || !this.#colliders.checked) return best.id;

    const probe = new OffscreenCanvas(1, 1).getContext("2d");
    best.score = Infinity;
    for (const { id, parts } of marks) {
      for (const part of parts.filter(({ isTrigger, form }) => !isTrigger && form !== "line")) {
        const score = (part.bounds.right - part.bounds.left) * (part.bounds.bottom - part.bounds.top);
        if (score < best.score && probe?.isPointInPath(pathOf(part, this.#camera), x, y))
          best = { id, score };
      }
    }
    return best.id;
  }

  /** @param {(id: number) => void} choose */
  #listenToPointer(choose) {
    const canvas = this.#canvas;
    /** @type {{x: number, y: number, isDrag: boolean} | undefined} */
    let press;
    canvas.addEventListener("pointerdown", ({ button, pointerId, offsetX: x, offsetY: y }) => {
      if (button !== 0) return;
      canvas.setPointerCapture(pointerId);
      press = { x, y, isDrag: false };
    });
    canvas.addEventListener("pointermove", ({ offsetX: x, offsetY: y }) => {
      if (!press) return;
      const [right, down] = [x - press.x, y - press.y];
      if (!press.isDrag && Math.hypot(right, down) < DRAG_PX) return;
      press = { x, y, isDrag: true };
      canvas.classList.add("dragged");
      this.#steer((camera) => camera.pan(right, down));
    });
    canvas.addEventListener(
      "pointerup",
      () => press && !press.isDrag && choose(this.#pick([press.x, press.y])),
    );
    canvas.addEventListener("lostpointercapture", () => {
      press = undefined;
      canvas.classList.remove("dragged");
    });
    /** @param {WheelEvent} event */
    const zoom = (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      this.#steer((camera) => camera.zoom(Math.exp(-pixels / 500), [event.offsetX, event.offsetY]));
    };
    canvas.addEventListener("wheel", zoom, { passive: false });
  }

  /** @param {(id: number) => void} choose */
  #listenToKeys(choose) {
    /** @type {(right: number, down: number) => () => void} */
    const pan = (right, down) => () =>
      this.#steer((camera) => camera.pan(right * KEY_PAN_PX, down * KEY_PAN_PX));
    /** @type {(factor: number) => () => void} */
    const zoom = (factor) => () => this.#steer((camera) => camera.zoom(factor));
    const actions = new Map([
      ["arrowleft", pan(1, 0)],
      ["arrowright", pan(-1, 0)],
      ["arrowup", pan(0, 1)],
      ["arrowdown", pan(0, -1)],
      ["+", zoom(KEY_ZOOM)],
      ["=", zoom(KEY_ZOOM)],
      ["-", zoom(1 / KEY_ZOOM)],
      ["f", () => this.#fit()],
      ["escape", () => choose(0)],
    ]);
    this.#canvas.addEventListener("keydown", (event) => {
      const action = actions.get(event.key.toLowerCase());
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    });
  }

  /** @param {Kind} kind */
  #kindRow({ name, index }) {
    const [title, figure] = [make("span", "clip grow"), make("span", "dim")];
    const node = make("button", "", swatch(colourOf(index)), title, figure);
    const showState = () => (node.ariaPressed = String(!this.#hiddenKinds.has(name)));
    setText(title, name);
    node.addEventListener("click", () => {
      if (!this.#hiddenKinds.delete(name)) this.#hiddenKinds.add(name);
      showState();
      this.#redraw();
    });
    /** @param {Kind} kind */
    const update = ({ count }) => {
      setText(figure, String(count));
      showState();
    };
    return { node, update };
  }
}

/** @param {View} view */
function noteOn({ dimensions, interest_shape: shape, omitted }) {
  const notes = [
    omitted > 0 && `${omitted} entities are left out`,
    dimensions === 3 && shape === "sphere" && "interest is a sphere",
    dimensions === 3 ? "from above: x → z ↓" : "x → y ↓",
  ];
  return notes.filter(Boolean).join(" · ");
}
