// Shows frames on a canvas. It knows nothing of Jupyter: `new Stage(parent).show(back, front)` works on any page.
/** @import {Back, Front, Hit, Mark, Message, Port, Raster, Zoom} from "./types.js" */
import { keysOf } from "./buffers.js";
import { Chrome, element } from "./chrome.js";
import { imageOf, isDark, PANEL, themed } from "./colors.js";
import { Edits } from "./edits.js";
import { Keyboard } from "./keyboard.js";
import { cellsOf, NARROW, portOf } from "./layout.js";
import { fontOf, paintGrip, paintMark } from "./marks.js";
import { linkedItems } from "./picking.js";
import { keepFocus, Pointer } from "./pointer.js";
import { Toolbar } from "./toolbar.js";

/** @param {HTMLCanvasElement} canvas */
const penOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
/** @param {number[]} sides @returns {[number, number, number, number]} */
const rectangle = ([left, top, right, bottom]) => [left, top, right - left, bottom - top];

export class Stage {
  canvas = element("canvas", "canvas");
  chrome = new Chrome();
  root = element("div", "stage", this.chrome.header, this.canvas, this.chrome.footer);
  /** @type {Back} */
  back = { marks: [], rasters: [] };
  /** @type {Front | null} */
  front = null;
  /** @type {Port[]} */
  ports = [];
  /** @type {Zoom[]} */
  zooms = [];
  /** What the pointer is over. @type {{group?: string, keys: Int32Array} | null} */
  linked = null;
  /** The grip under the pointer, or the one that the keyboard has. @type {Hit | null} */
  grip = null;

  #backdrop = element("canvas", "");
  #backdropOf = { back: this.back, states: [""] };
  /** @type {WeakMap<Raster, ImageBitmap>} */
  #images = new WeakMap();
  #dark = false;
  #width = 0;
  #room = 0;
  #screens = "";
  #asked = 0;
  #shown = 0;
  #resized = new ResizeObserver(() => requestAnimationFrame(() => this.#fit()));
  #restyled = new MutationObserver(() => this.#fit());
  #listening = new AbortController();

  /** @param {Element} parent @param {(message: Message) => void} [send] Without it there is nothing to drag. */
  constructor(parent, send) {
    this.send = send;
    this.canvas.tabIndex = 0;
    this.canvas.setAttribute("role", "img");
    parent.append(this.root);
    this.toolbar = new Toolbar(this);
    this.edits = new Edits(this);
    new Pointer(this);
    new Keyboard(this, this.#listening.signal);
    this.#resized.observe(this.root);
    for (const node of [document.body, document.documentElement]) this.#restyled.observe(node, { attributes: true });
    const { signal } = this.#listening;
    addEventListener("resize", () => this.#fit(), { signal });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#fit(), { signal });
  }

  close() {
    this.#resized.disconnect();
    this.#restyled.disconnect();
    this.#listening.abort();
  }

  /** @param {Back} back @param {Front} front */
  async show(back, front) {
    const turn = ++this.#asked;
    for (const raster of [...back.rasters, ...front.panels.map((panel) => panel.raster)]) {
      const images = this.#images;
      if (raster && !images.has(raster)) images.set(raster, await imageOf(raster, this.#dark));
      if (images !== this.#images) return void (turn === this.#asked && this.show(back, front)); // a new theme
    }
    if (turn < this.#shown) return;
    this.#shown = turn;
    this.back = back;
    this.front = front;
    this.chrome.show(front, this.#dark);
    this.canvas.setAttribute("aria-label", front.text);
    this.toolbar.update();
    if (this.#width) this.paint();
    else this.#fit();
  }

  /** Follow the theme, the width, and the height that the pane leaves beside the controls and the words. */
  #fit() {
    const width = this.root.clientWidth;
    if (!this.front || !width) return;
    const { header, footer } = this.chrome;
    // Words never give room back, so the picture does not jump under the pointer.
    for (const words of [header, footer]) {
      if (width !== this.#width) words.style.minHeight = "";
      words.style.minHeight = `${words.offsetHeight}px`;
    }
    const view = this.root.closest(".cl-live") ?? this.root;
    for (const slider of view.querySelectorAll(".slider-container")) keepFocus(slider);
    const above = this.canvas.getBoundingClientRect().top - view.getBoundingClientRect().top;
    const pane = this.root.closest(".jp-WindowedPanel-outer")?.clientHeight || innerHeight;
    this.#room = Math.floor(pane - above - footer.offsetHeight - 14);
    this.#width = width;
    if (isDark(this.root) === this.#dark) return this.paint();
    this.#dark = !this.#dark;
    this.#images = new WeakMap();
    this.show(this.back, this.front);
  }

  /** @param {number} panel */
  marksOf(panel) {
    return [...this.back.marks[panel], ...(this.front?.panels[panel].marks ?? [])];
  }

  paint() {
    if (!this.front || !this.#width) return;
    const { panels } = this.front;
    const cells = cellsOf(panels, this.#width, this.#room);
    const rasters = panels.map((panel, k) => this.back.rasters[k] ?? panel.raster);
    this.zooms = panels.map((_, k) => this.zooms[k] ?? { factor: 1, x: 0, y: 0 });
    this.ports = panels.map((panel, k) => portOf(panel, cells[k], rasters[k], this.zooms[k], this.#width < NARROW));
    const height = Math.max(...cells.map((cell) => cell[3]));
    this.canvas.style.height = `${height}px`;
    if (rasters.some(Boolean)) this.#askForRasters(cells);

    // One panel's new limits must not cost the repainting of a large level in another.
    // After a change of theme, a raster arrives later than the first repainting.
    const loaded = this.back.rasters.map((raster) => raster && this.#images.has(raster));
    const common = [this.#width, height, this.#dark, devicePixelRatio];
    const states = this.ports.map((port, k) => JSON.stringify([port, loaded[k], common]));
    const known = this.#backdropOf.back === this.back ? this.#backdropOf.states : [];
    const stale = [...states.keys()].filter((k) => states[k] !== known[k]);
    if (stale.length === states.length) this.#cleared(this.#backdrop, height);
    for (const k of stale) this.#paintBack(penOf(this.#backdrop), k);
    this.#backdropOf = { back: this.back, states };
    const pen = this.#cleared(this.canvas, height);
    pen.drawImage(this.#backdrop, 0, 0, this.#width, height);
    panels.forEach((panel, k) => {
      const port = this.ports[k];
      this.#paintRaster(pen, panel.raster, port);
      pen.font = fontOf(14.5);
      pen.fillStyle = themed(panel.caption[1], this.#dark);
      pen.fillText(panel.caption[0], port.inner[0], port.inner[1] - 7, port.cell[2] - port.inner[0] - 4);
      this.#within(pen, port, () => this.#paintFront(pen, k, panel.marks));
    });
  }

  /** Matplotlib's pictures are sharp only if they are made for this size. @param {number[][]} cells */
  #askForRasters(cells) {
    const screens = cells.map((cell) => [...rectangle(cell).slice(2), Math.min(devicePixelRatio, 2)]);
    if (String(screens) !== this.#screens) this.send?.({ type: "size", screens });
    this.#screens = String(screens);
  }

  /** @param {HTMLCanvasElement} canvas @param {number} height */
  #cleared(canvas, height) {
    const size = [this.#width, height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    const pen = penOf(canvas);
    pen.setTransform(size[0] / this.#width, 0, 0, size[1] / height, 0, 0);
    pen.clearRect(0, 0, this.#width, height);
    return pen;
  }

  /** @param {CanvasRenderingContext2D} pen @param {Port} port @param {() => void} paint */
  #within(pen, port, paint) {
    pen.save();
    pen.beginPath();
    pen.rect(...rectangle(port.inner));
    pen.clip();
    paint();
    pen.restore();
  }

  /** @param {CanvasRenderingContext2D} pen @param {Raster | null} raster @param {Port} port */
  #paintRaster(pen, raster, port) {
    const image = raster && this.#images.get(raster);
    if (image) pen.drawImage(image, ...rectangle(port.image));
  }

  /** @param {CanvasRenderingContext2D} pen @param {number} k */
  #paintBack(pen, k) {
    const port = this.ports[k];
    pen.clearRect(...rectangle(port.cell));
    pen.fillStyle = themed(PANEL, this.#dark);
    pen.beginPath();
    pen.roundRect(...rectangle(port.inner), 6);
    if (!this.front?.panels[k].chart) pen.fill();
    this.#paintRaster(pen, this.back.rasters[k], port);
    this.#within(pen, port, () => {
      for (const mark of this.back.marks[k]) if (!mark.role && !mark.texts) paintMark(pen, mark, port, this.#dark);
    });
  }

  /** @param {CanvasRenderingContext2D} pen @param {number} panel @param {Mark[]} front */
  #paintFront(pen, panel, front) {
    const port = this.ports[panel];
    const dark = this.#dark;
    const all = this.marksOf(panel);
    /** @param {Mark} mark */
    const light = (mark) => {
      if (!this.linked || mark.role || !mark.keys || mark.group !== this.linked.group) return;
      paintMark(pen, mark, port, dark, linkedItems(mark, this.linked.keys));
    };
    for (const mark of front) if (!mark.role && !mark.texts) paintMark(pen, mark, port, dark);
    for (const mark of all) if (!mark.texts) light(mark);
    for (const mark of ["badges", "labels"].flatMap((kind) => all.filter((each) => each.kind === kind))) {
      paintMark(pen, mark, port, dark);
      light(mark);
    }
    if (!this.send) return;
    for (const mark of front) if (mark.held || (mark.role && mark.kind === "dots")) paintGrip(pen, mark, port, dark);
    const { grip } = this;
    if (grip?.panel === panel && all.includes(grip.mark)) paintGrip(pen, grip.mark, port, dark, grip.item);
  }

  /** Light up all that is linked to an item. @param {{mark: Mark, item: number} | null} hit */
  link(hit) {
    this.linked = hit && { group: hit.mark.group, keys: keysOf(hit.mark, hit.item) };
  }
}
