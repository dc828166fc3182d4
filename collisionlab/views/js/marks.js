// Paints one mark on a canvas. painter.py does the same with matplotlib.
/** @import {Mark, Port} from "./types.js" */
import { bytesOf, pixelsOf } from "./buffers.js";
import { INK, PAPER, themed } from "./colors.js";

export const BADGE_RADIUS = 9;
const SMALLEST_TEXT = 10;

/** @typedef {CanvasRenderingContext2D} Pen */
/** @typedef {{pen: Pen, mark: Mark, at: Float64Array, port: Port, dark: boolean}} Job */

/** @param {number} pixels */
export const fontOf = (pixels, bold = false, mono = false) =>
  `${bold ? 600 : 400} ${Math.max(pixels, SMALLEST_TEXT)}px ${mono ? "monospace" : "system-ui, sans-serif"}`;

/** Fill and stroke the present path. @param {Job} job */
function finish({ pen, mark }) {
  pen.globalAlpha = mark.fill ?? 0;
  if (mark.fill) pen.fill("evenodd");
  pen.globalAlpha = 1;
  if (mark.width) pen.stroke();
}

/** @param {Job} job @param {number} first @param {number} end */
function trace({ pen, at }, first, end) {
  pen.moveTo(at[2 * first], at[2 * first + 1]);
  for (let k = first + 1; k < end; k++) pen.lineTo(at[2 * k], at[2 * k + 1]);
}

/** @param {Job} job @param {number} k */
function segment(job, k) {
  job.pen.beginPath();
  trace(job, 2 * k, 2 * k + 2);
  job.pen.stroke();
}

/** How to paint item k of each kind. @type {Record<string, (job: Job, k: number) => void>} */
const PAINTERS = {
  boxes({ pen, mark, at, port }, k) {
    // Cut to just beyond the panel: a canvas draws huge boxes badly.
    const left = Math.max(Math.min(at[4 * k], at[4 * k + 2]), port.inner[0] - 9);
    const top = Math.max(Math.min(at[4 * k + 1], at[4 * k + 3]), port.inner[1] - 9);
    const width = Math.min(Math.max(at[4 * k], at[4 * k + 2]), port.inner[2] + 9) - left;
    const height = Math.min(Math.max(at[4 * k + 1], at[4 * k + 3]), port.inner[3] + 9) - top;
    if (width < 0 || height < 0) return;
    const line = mark.width ? pen.lineWidth : 0;
    if (line && Math.max(width, height) < 2 * line + 1) {
      const rim = Math.max(line, 1 - Math.min(width, height));
      pen.fillRect(left - rim / 2, top - rim / 2, width + rim, height + rim);
      return;
    }
    if (mark.fill) {
      pen.globalAlpha = mark.fill;
      pen.fillRect(left, top, width, height);
      pen.globalAlpha = 1;
    }
    if (line) pen.strokeRect(left, top, width, height);
  },
  circles(job, k) {
    const [x0, y0, x1, y1] = job.at.subarray(4 * k);
    job.pen.beginPath();
    job.pen.ellipse((x0 + x1) / 2, (y0 + y1) / 2, Math.abs(x1 - x0) / 2, Math.abs(y1 - y0) / 2, 0, 0, 2 * Math.PI);
    finish(job);
  },
  segments: segment,
  arrows({ pen, at, port }, k) {
    const [x0, y0, x1, y1] = at.subarray(4 * k);
    const length = Math.hypot(x1 - x0, y1 - y0);
    const head = Math.min(5 * port.unit + 2 * pen.lineWidth, length);
    const dx = ((x1 - x0) / length) * head;
    const dy = ((y1 - y0) / length) * head;
    if (!length) return;
    pen.stroke(new Path2D(`M${x0} ${y0}L${x1 - dx} ${y1 - dy}`));
    pen.fill(new Path2D(`M${x1} ${y1}l${-dx - 0.45 * dy} ${-dy + 0.45 * dx}l${0.9 * dy} ${-0.9 * dx}Z`));
  },
  line(job) {
    job.pen.beginPath();
    trace(job, 0, job.at.length / 2);
    if (job.mark.width) job.pen.stroke();
  },
  rings(job) {
    job.pen.beginPath();
    job.mark.starts?.forEach((first, k, starts) => {
      trace(job, first, starts[k + 1] ?? job.at.length / 2);
      job.pen.closePath();
    });
    finish(job);
  },
  dots({ pen, mark, at, port }, k) {
    const size = (mark.size ?? 8) * port.unit;
    const outline = new Path2D(mark.outline);
    pen.save();
    pen.transform(size, 0, 0, size, at[2 * k], at[2 * k + 1]);
    pen.lineWidth = port.unit / size;
    pen.fill(outline);
    pen.stroke(outline);
    pen.restore();
  },
  labels({ pen, mark, at }, k) {
    pen.fillText(mark.texts?.[k] ?? "", at[2 * k], at[2 * k + 1] + 1);
  },
  badges(job, k) {
    const { pen, at, port, dark } = job;
    pen.beginPath();
    pen.arc(at[2 * k], at[2 * k + 1], BADGE_RADIUS * port.unit, 0, 2 * Math.PI);
    pen.fillStyle = themed(PAPER, dark);
    pen.fill();
    pen.stroke();
    pen.fillStyle = themed(INK, dark);
    PAINTERS.labels(job, k);
  },
};

/** @param {Job} job */
function paintTriangles(job) {
  const { pen, mark } = job;
  const shades = bytesOf(mark.shades ?? "");
  pen.lineWidth = 0.6; // closes the seams
  for (let k = 0; k < mark.count; k++) {
    pen.fillStyle = pen.strokeStyle = `rgb(${shades[3 * k]},${shades[3 * k + 1]},${shades[3 * k + 2]})`;
    pen.beginPath();
    trace(job, 3 * k, 3 * k + 3);
    pen.closePath();
    pen.fill();
    pen.stroke();
  }
}

/**
 * @param {Pen} pen @param {Mark} mark @param {Port} port @param {boolean} dark
 * @param {number[]} [lit] Paint only these items, and make them stand out.
 */
export function paintMark(pen, mark, port, dark, lit) {
  const look = lit ? { ...mark, width: Math.max(mark.width ?? 0, 1.4) + 1, fill: mark.fill && 0.2, bold: true } : mark;
  const job = { pen, mark: look, at: pixelsOf(mark, port), port, dark };
  pen.fillStyle = pen.strokeStyle = themed(mark.color, dark);
  if (lit) pen.strokeStyle = themed(INK, dark);
  pen.lineWidth = (look.width ?? 1) * port.unit;
  pen.lineJoin = mark.kind === "boxes" ? "miter" : "round";
  pen.setLineDash(mark.dashed ? [3 * pen.lineWidth + 2, 2 * pen.lineWidth + 1] : []);
  const textUnit = mark.kind === "labels" && !mark.mono ? port.labelUnit : port.unit;
  if (mark.texts) pen.font = fontOf((mark.size ?? 12) * textUnit, mark.bold, mark.mono);
  pen.textAlign = mark.align ?? "center";
  pen.textBaseline = "middle";
  const paint = PAINTERS[mark.kind];
  if (mark.kind === "triangles") paintTriangles(job);
  else if (!lit) for (let k = 0; k < mark.count; k++) paint(job, k);
  else for (const k of lit) (mark.kind === "labels" || mark.kind === "dots" ? encircle : paint)(job, k);
}

/** @param {Job} job @param {number} k */
function encircle({ pen, mark, at, port }, k) {
  const text = mark.texts ? pen.measureText(mark.texts[k]).width : 0;
  const height = ((mark.size ?? 8) + 6) * port.unit;
  const width = Math.max(text + 8, height);
  const middle = at[2 * k] + (mark.align === "left" ? text / 2 : mark.align === "right" ? -text / 2 : 0);
  pen.lineWidth = 1.5;
  pen.beginPath();
  pen.roundRect(middle - width / 2, at[2 * k + 1] - height / 2, width, height, height / 2);
  pen.stroke();
}

/** Show where a grip can be taken. @param {Pen} pen @param {Mark} mark @param {Port} port @param {boolean} dark */
export function paintGrip(pen, mark, port, dark, item = 0) {
  const at = pixelsOf(mark, port);
  pen.strokeStyle = themed(INK, dark);
  pen.fillStyle = themed(PAPER, dark);
  pen.lineWidth = 1.3;
  pen.setLineDash([]);
  if (mark.role === "resize") {
    const [x0, y0, x1, y1] = at.subarray(4 * item);
    if (Math.max(Math.abs(x1 - x0), Math.abs(y1 - y0)) < 14)
      pen.strokeRect((x0 + x1) / 2 - 9, (y0 + y1) / 2 - 9, 18, 18);
    else
      for (const x of [x0, x1])
        for (const y of [y0, y1]) {
          pen.fillRect(x - 3, y - 3, 6, 6);
          pen.strokeRect(x - 3, y - 3, 6, 6);
        }
  } else if (mark.kind === "dots" && mark.role !== "orbit") {
    if (mark.pivot) {
      pen.setLineDash([2, 4]);
      const x = port.mx + (mark.pivot[0] - port.cx) * port.sx;
      const y = port.my + (mark.pivot[1] - port.cy) * port.sy;
      pen.stroke(new Path2D(`M${x} ${y}L${at[0]} ${at[1]}`));
      pen.setLineDash([]);
    }
    pen.beginPath();
    pen.arc(at[2 * item], at[2 * item + 1], ((mark.size ?? 14) * port.unit) / 2, 0, 2 * Math.PI);
    if (mark.pivot) pen.fill();
    pen.stroke();
  }
}
