// What lies under the pointer, and what is linked to it.
/** @import {Hit, Mark, Port} from "./types.js" */
import { arraysOf, keysOf, pixelsOf } from "./buffers.js";
import { clamp } from "./layout.js";
import { BADGE_RADIUS } from "./marks.js";

const REACH = 6; // pixels
const BESIDE_A_SHAPE = 1e11;
const LAST_RESORT = 1e12;

/**
 * The rank of the box whose four numbers begin at `first`.
 * @param {ArrayLike<number>} at @param {number} x @param {number} y
 */
function rankOfBox(at, x, y, first = 0, isHeld = false) {
  const dx = at[first + 2] - at[first];
  const dy = at[first + 3] - at[first + 1];
  const px = x - at[first];
  const py = y - at[first + 1];
  const outside = Math.max(Math.abs(px - dx / 2) - Math.abs(dx) / 2, Math.abs(py - dy / 2) - Math.abs(dy) / 2);
  if (!(outside <= REACH)) return Infinity;
  const area = Math.abs(dx * dy);
  if (isHeld) return outside <= 0 && area < 4e3 ? 0 : area; // A query stays above a crowd.
  return outside <= 0 ? area : 4e3 + area + outside;
}

/**
 * How well an item answers a point: the lower the better, and Infinity for a miss. Small things beat large ones.
 * @param {Mark} mark @param {Float64Array} at @param {number} k @param {number} x @param {number} y @param {Port} port
 */
function rank(mark, at, k, x, y, port) {
  if (mark.role === "orbit") return LAST_RESORT;
  if (mark.kind === "dots" || mark.texts) {
    const radius = (mark.kind === "badges" ? BADGE_RADIUS : (mark.size ?? 8) / 2) * port.unit;
    const distance = Math.hypot(x - at[2 * k], y - at[2 * k + 1]);
    return distance < radius + (mark.role ? REACH : 2) ? distance - 100 : Infinity;
  }
  if (mark.kind === "rings") {
    let inside = false;
    mark.starts?.forEach((first, ring, starts) => {
      const end = 2 * (starts[ring + 1] ?? at.length / 2);
      for (let a = 2 * first, b = end - 2; a < end; b = a, a += 2) {
        const share = (y - at[a + 1]) / (at[b + 1] - at[a + 1]);
        if (at[a + 1] > y !== at[b + 1] > y && x < at[a] + share * (at[b] - at[a])) inside = !inside;
      }
    });
    if (!mark.role) return inside ? 1e4 : Infinity;
    // Of the shapes under the pointer, the nearest middle wins. Failing that, a shape can be picked up by its box.
    const [xs, ys] = [0, 1].map((axis) => at.filter((_, k) => k % 2 === axis).sort());
    const box = [xs[0], ys[0], xs[xs.length - 1], ys[ys.length - 1]];
    if (inside) return Math.hypot(x - (box[0] + box[2]) / 2, y - (box[1] + box[3]) / 2);
    return BESIDE_A_SHAPE + rankOfBox(box, x, y);
  }
  if (mark.kind === "line") return Infinity;
  if (mark.kind === "segments" || mark.kind === "arrows") {
    const dx = at[4 * k + 2] - at[4 * k];
    const dy = at[4 * k + 3] - at[4 * k + 1];
    const px = x - at[4 * k];
    const py = y - at[4 * k + 1];
    const share = clamp((px * dx + py * dy) / (dx * dx + dy * dy), 0, 1);
    const distance = Math.hypot(px - share * dx, py - share * dy);
    return distance < REACH / 2 ? 2e4 + distance : Infinity;
  }
  return rankOfBox(at, x, y, 4 * k, mark.held);
}

/**
 * @param {Mark[]} marks @param {Port} port @param {number} x @param {number} y
 * @returns {{mark: Mark, item: number} | null}
 */
export function pick(marks, port, x, y) {
  let best = null;
  let lowest = Number.MAX_VALUE;
  for (const mark of marks) {
    const at = pixelsOf(mark, port);
    for (let item = 0; item < mark.count; item++) {
      const value = rank(mark, at, item, x, y, port);
      if (value > lowest) continue;
      best = { mark, item };
      lowest = value;
    }
  }
  return best;
}

/** Which of xmin, ymin, xmax and ymax follow a drag. @param {Hit} hit @param {Port} port @param {number[]} pointer */
export function sidesAt({ mark, item }, port, pointer) {
  const box = [...pixelsOf(mark, port).subarray(4 * item, 4 * item + 4)];
  const sides = box.map((side, k) => {
    const isRoomy = Math.abs(box[k % 2] - box[(k % 2) + 2]) > 3 * REACH;
    const isBeyond = (pointer[k % 2] - side) * (side - box[(k + 2) % 4]) > 0;
    return Number(Math.abs(pointer[k % 2] - side) <= REACH && (isRoomy || (isBeyond && Boolean(mark.held))));
  });
  return mark.role === "resize" && sides.includes(1) ? sides : [1, 1, 1, 1];
}

/** The items whose keys hold all of these, or are all among them. @param {Mark} mark @param {Int32Array} wanted */
export function linkedItems(mark, wanted) {
  const { keys } = arraysOf(mark);
  const items = [];
  for (let item = 0; item < mark.count; item++) {
    if (keys.length === mark.count) {
      if (wanted.includes(keys[item])) items.push(item);
    } else {
      const own = keysOf(mark, item);
      if (wanted.every((key) => own.includes(key)) || own.every((key) => wanted.includes(key))) items.push(item);
    }
  }
  return items;
}
