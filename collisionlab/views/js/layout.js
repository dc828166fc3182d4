// Where the panels go on a canvas of any size, and how their scenes map to pixels.
/** @import {Panel, Port, Raster, Zoom} from "./types.js" */

export const NARROW = 560; // pixels; below this the panels stand in one column
const LOWEST = 260;

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** The cell of each panel, in pixels. @param {Panel[]} panels @param {number} width @param {number} room */
export function cellsOf(panels, width, room) {
  if (width < NARROW) {
    let top = 0;
    return panels.map(({ size, chart }) => {
      const height = clamp((size[1] * width) / size[0], Math.min(size[1], chart ? 260 : 305), Math.min(size[1], 340));
      top += Math.round(height);
      return [0, top - Math.round(height), width, top];
    });
  }
  const { cell, size } = panels[0];
  const natural = size[1] / (cell[3] - cell[1]);
  const height = Math.min(natural * clamp(width / 960, 1, 1.3), Math.max(room, LOWEST));
  return panels.map((panel) => panel.cell.map((share, k) => Math.round(share * (k % 2 ? height : width))));
}

/**
 * @param {Panel} panel @param {number[]} cell @param {Raster | null} raster @param {Zoom} zoom
 * @param {boolean} isNarrow @returns {Port}
 */
export function portOf(panel, cell, raster, zoom, isNarrow) {
  const width = cell[2] - cell[0];
  const height = cell[3] - cell[1];
  let inner = cell.map((side, k) => side + (k < 2 ? 1 : -1) * panel.margins[k]);
  let image = cell;
  if (raster) {
    // Matplotlib has fixed this panel's proportions.
    const scale = Math.min(width / raster.size[0], height / raster.size[1]);
    const corner = [cell[0] + (width - scale * raster.size[0]) / 2, cell[1]];
    inner = raster.inner.map((side, k) => corner[k % 2] + scale * side);
    image = [...corner, corner[0] + scale * raster.size[0], corner[1] + scale * raster.size[1]];
  }
  const [left, bottom, right, top] = panel.limits;
  let sx = (inner[2] - inner[0]) / (right - left);
  let sy = (inner[1] - inner[3]) / (top - bottom);
  if (panel.equal) {
    const scale = Math.min(Math.abs(sx), Math.abs(sy));
    sx = Math.sign(sx) * scale;
    sy = Math.sign(sy) * scale;
  }
  const unit = 1.25 * clamp(Math.min(width / panel.size[0], height / panel.size[1]), 0.7, 1.1);
  return {
    cell,
    inner,
    image,
    unit,
    labelUnit: isNarrow ? Math.max(unit, 1.1) : unit,
    zooms: panel.equal && !raster,
    mx: (inner[0] + inner[2]) / 2,
    my: (inner[1] + inner[3]) / 2,
    cx: (left + right) / 2 + zoom.x,
    cy: (bottom + top) / 2 + zoom.y,
    sx: sx * zoom.factor,
    sy: sy * zoom.factor,
  };
}

/** The point of the scene at a pixel. @param {Port} port @param {number} x @param {number} y */
export const sceneAt = (port, x, y) => [port.cx + (x - port.mx) / port.sx, port.cy + (y - port.my) / port.sy];

/** The panel that holds a pixel, or -1. @param {Port[]} ports @param {number[]} at */
export const panelAt = (ports, [x, y]) =>
  ports.findIndex(({ inner }) => x >= inner[0] && y >= inner[1] && x <= inner[2] && y <= inner[3]);
