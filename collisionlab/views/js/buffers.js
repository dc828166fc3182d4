/** @import {Bytes, Mark, Port} from "./types.js" */

/** @param {Bytes} data */
export function bytesOf(data) {
  const letters = atob(data);
  const bytes = new Uint8Array(letters.length);
  for (let k = 0; k < bytes.length; k++) bytes[k] = letters.charCodeAt(k);
  return bytes;
}

/** @type {WeakMap<Mark, {points: Float32Array, keys: Int32Array}>} */
const decoded = new WeakMap();

/** @param {Mark} mark */
export function arraysOf(mark) {
  const arrays = decoded.get(mark) ?? {
    points: new Float32Array(bytesOf(mark.points).buffer),
    keys: new Int32Array(bytesOf(mark.keys ?? "").buffer),
  };
  decoded.set(mark, arrays);
  return arrays;
}

/** @param {Mark} mark @param {number} item */
export function keysOf(mark, item) {
  const { keys } = arraysOf(mark);
  const each = keys.length / mark.count;
  return keys.subarray(item * each, (item + 1) * each);
}

/** @type {WeakMap<Mark, {state: string, pixels: Float64Array}>} */
const projected = new WeakMap();

/** A mark's points on the canvas, as x, y, x, y. @param {Mark} mark @param {Port} port */
export function pixelsOf(mark, port) {
  const left = port.mx + (mark.origin[0] - port.cx) * port.sx;
  const top = port.my + (mark.origin[1] - port.cy) * port.sy;
  const state = [left, top, port.sx, port.sy, port.unit].join();
  const known = projected.get(mark);
  if (known?.state === state) return known.pixels;
  const { points } = arraysOf(mark);
  const pixels = new Float64Array(points.length);
  for (let k = 0; k < points.length; k += 2) {
    const shift = mark.shifts?.[k / 2];
    pixels[k] = left + points[k] * port.sx + (shift ? shift[0] * port.unit : 0);
    pixels[k + 1] = top + points[k + 1] * port.sy - (shift ? shift[1] * port.unit : 0);
  }
  projected.set(mark, { state, pixels });
  return pixels;
}
