// Draws a list of things with WebGL: first from the sun, for the shadows, and then from the camera.

import { DEPTH_ONLY, Material, SURFACE, VERTEX } from "./shaders.js";

/** @import { Camera } from "./camera.js" */
/** @import { Mesh } from "./meshes.js" */

/** @typedef {{mesh: Mesh, pose: DOMMatrix, colour: number[], material?: number}} Thing */

const SHADOW_PIXELS = 1536;
const SUN = new DOMMatrix().rotate(0, -50, 0).rotate(-48, 0, 0);
/** A box around the island, as the sun sees it. */
const SUN_VIEW = SUN.scale(26, 26, -40).inverse();

export class Renderer {
  #gl;
  #depthOnly;
  #surface;
  #shadows;

  /** @type {WeakMap<Mesh, WebGLBuffer>} */
  #buffers = new WeakMap();

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    const gl = canvas.getContext("webgl2");
    if (!gl) throw new Error("this browser has no WebGL 2");
    this.#gl = gl;
    this.#depthOnly = link(gl, DEPTH_ONLY);
    this.#surface = link(gl, SURFACE);
    this.#shadows = shadowTarget(gl);
    gl.enable(gl.DEPTH_TEST);
    gl.enableVertexAttribArray(0);
  }

  /**
   * @param {Thing[]} things
   * @param {Camera} camera
   * @param {number} time In seconds, for the waves.
   */
  draw(things, { eye, matrix }, time) {
    const gl = this.#gl;
    const [width, height] = [Math.round(innerWidth * devicePixelRatio), Math.round(innerHeight * devicePixelRatio)];
    if (gl.canvas.width !== width || gl.canvas.height !== height) Object.assign(gl.canvas, { width, height });

    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#shadows);
    gl.viewport(0, 0, SHADOW_PIXELS, SHADOW_PIXELS);
    gl.useProgram(this.#depthOnly.program);
    // The land is too gentle to cast a shadow.
    this.#pass(this.#depthOnly.uniform, SUN_VIEW, things.filter(({ material }) => material !== Material.LAND));

    const { program, uniform } = this.#surface;
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.viewport(0, 0, width, height);
    gl.useProgram(program);
    gl.uniformMatrix4fv(uniform("sunView"), false, SUN_VIEW.toFloat32Array());
    gl.uniform3f(uniform("toSun"), SUN.m31, SUN.m32, SUN.m33);
    gl.uniform3f(uniform("eye"), eye.x, eye.y, eye.z);
    // The waves repeat, and a small number keeps its precision.
    gl.uniform1f(uniform("time"), time % (2 * Math.PI));
    this.#pass(uniform, matrix, things);
  }

  /**
   * @param {(name: string) => WebGLUniformLocation | null} uniform
   * @param {DOMMatrix} view
   * @param {Thing[]} things
   */
  #pass(uniform, view, things) {
    const gl = this.#gl;
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniformMatrix4fv(uniform("view"), false, view.toFloat32Array());
    const at = { model: uniform("model"), colour: uniform("colour"), material: uniform("material") };
    for (const { mesh, pose, colour, material = Material.PLAIN } of things) {
      this.#bind(mesh);
      gl.uniformMatrix4fv(at.model, false, pose.toFloat32Array());
      gl.uniform3fv(at.colour, colour);
      gl.uniform1i(at.material, material);
      gl.drawArrays(gl.TRIANGLES, 0, mesh.length / 3);
    }
  }

  /** @param {Mesh} mesh */
  #bind(mesh) {
    const gl = this.#gl;
    const buffer = this.#buffers.get(mesh) ?? gl.createBuffer();
    gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
    if (!this.#buffers.has(mesh)) gl.bufferData(gl.ARRAY_BUFFER, mesh, gl.STATIC_DRAW);
    this.#buffers.set(mesh, buffer);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
  }
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {string} fragment
 */
function link(gl, fragment) {
  const program = gl.createProgram();
  for (const [type, source] of /** @type {const} */ ([[gl.VERTEX_SHADER, VERTEX], [gl.FRAGMENT_SHADER, fragment]])) {
    const shader = gl.createShader(type);
    if (!shader) throw new Error("WebGL made no shader");
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(`${gl.getShaderInfoLog(shader)}`);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(`${gl.getProgramInfoLog(program)}`);
  return { program, uniform: (/** @type {string} */ name) => gl.getUniformLocation(program, name) };
}

/**
 * A framebuffer that has only depth. Its texture stays bound, for the surface shader to read.
 * @param {WebGL2RenderingContext} gl
 */
function shadowTarget(gl) {
  const [texture, target] = [gl.createTexture(), gl.createFramebuffer()];
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT16, SHADOW_PIXELS, SHADOW_PIXELS);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
  gl.bindFramebuffer(gl.FRAMEBUFFER, target);
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, texture, 0);
  return target;
}
