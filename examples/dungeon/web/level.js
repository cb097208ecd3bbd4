// Fetches a map of Tiled's and paints its tile layers. The host reads far more of the format than this does:
// here a map is finite and in JSON, with plain arrays and no groups, and each tileset is one image.

/** @typedef {{x: number, y: number}} Point */

/**
 * @typedef {object} Level
 * @property {OffscreenCanvas} picture All of it, at one pixel for each of the game's units.
 * @property {Point[]} torches The centres of the tiles of the class `Torch`.
 */

/**
 * @typedef {object} Tileset
 * @property {number} firstgid
 * @property {number} columns
 * @property {number} margin
 * @property {number} spacing
 * @property {{id: number, type?: string}[]} [tiles]
 * @property {ImageBitmap} bitmap
 */

// The top bits of a cell say how its tile is flipped.
const FLIP_X = 1 << 31;
const FLIP_Y = 1 << 30;
const FLIP_DIAGONAL = 1 << 29;
const TILE_BITS = (1 << 28) - 1;

/**
 * @param {string} file Its path in the game's map folder.
 * @param {string} version
 * @returns {Promise<Level>}
 */
export async function loadLevel(file, version) {
  const url = new URL(`maps/${file.split("/").map(encodeURIComponent).join("/")}`, document.baseURI);
  url.searchParams.set("version", version);
  const map = await (await download(url)).json();
  /** @type {Tileset[]} */
  const tilesets = await Promise.all(map.tilesets.map((/** @type {object} */ entry) => loadTileset(entry, url)));

  const { tilewidth: width, tileheight: height } = map;
  const picture = new OffscreenCanvas(map.width * width, map.height * height);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (picture.getContext("2d"));
  const torches = [];
  for (const layer of map.layers) {
    if (layer.type !== "tilelayer" || !layer.visible) continue;
    pen.globalAlpha = layer.opacity;
    for (const [index, cell] of layer.data.entries()) {
      const tileset = tilesets.findLast(({ firstgid }) => firstgid <= (cell & TILE_BITS));
      if (!tileset) continue;
      const { firstgid, columns, margin, spacing, tiles, bitmap } = tileset;
      const id = (cell & TILE_BITS) - firstgid;
      const x = (layer.offsetx ?? 0) + ((index % layer.width) + 0.5) * width;
      const y = (layer.offsety ?? 0) + (Math.floor(index / layer.width) + 0.5) * height;
      pen.setTransform(cell & FLIP_X ? -1 : 1, 0, 0, cell & FLIP_Y ? -1 : 1, x, y);
      if (cell & FLIP_DIAGONAL) pen.transform(0, 1, 1, 0, 0, 0);
      const left = margin + (id % columns) * (width + spacing);
      const top = margin + Math.floor(id / columns) * (height + spacing);
      pen.drawImage(bitmap, left, top, width, height, -width / 2, -height / 2, width, height);
      if (tiles?.some((tile) => tile.id === id && tile.type === "Torch")) torches.push({ x, y });
    }
  }
  return { picture, torches };
}

/**
 * Each path is relative to the file that has it.
 * @param {{source?: string}} entry A tileset, or a reference to one.
 * @param {URL} mapUrl
 * @returns {Promise<Tileset>}
 */
async function loadTileset(entry, mapUrl) {
  const url = new URL(entry.source ?? "", mapUrl);
  url.search = mapUrl.search;
  const tileset = { ...entry, ...(entry.source && (await (await download(url)).json())) };
  const image = await download(new URL(tileset.image, url));
  return { ...tileset, bitmap: await createImageBitmap(await image.blob()) };
}

/** @param {URL} url */
async function download(url) {
  // An edited file keeps its URL, so the browser must ask whether its copy is still good.
  const response = await fetch(url, { cache: "no-cache" });
  if (!response.ok) throw new Error(`${url.pathname} gave ${response.status}`);
  return response;
}
