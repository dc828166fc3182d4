// What Python sends (marks.py, panel.py, view.py), and what the painter makes of it. Sizes are typographic points.

/** @typedef {string} Bytes A buffer in base64. */

/**
 * @typedef {object} Mark
 * @property {string} kind
 * @property {string} color In the light theme.
 * @property {number} count Of items.
 * @property {number[]} origin
 * @property {Bytes} points float32 x and y, measured from the origin.
 * @property {Bytes} [keys] int32, equally many for each item.
 * @property {string} [group]
 * @property {number} [fill] The opacity of the inside.
 * @property {number} [width] Of the line.
 * @property {boolean} [dashed]
 * @property {number[]} [starts] The first point of each ring.
 * @property {Bytes} [shades] Red, green and blue of each triangle.
 * @property {number} [size] Of a dot or of text.
 * @property {string} [outline] A dot's SVG path.
 * @property {string[]} [texts]
 * @property {number[][]} [shifts] Of each text from its point, rightward and upward.
 * @property {CanvasTextAlign} [align]
 * @property {boolean} [bold]
 * @property {boolean} [mono]
 * @property {string} [role] Makes the mark a grip, which is not painted: move, resize, turn, orbit or select.
 * @property {number} [handle] Whose grip it is.
 * @property {boolean} [held] The grip shows its corners at all times.
 * @property {number[]} [pivot] What a knob turns about.
 */

/** @typedef {{png: Bytes, size: number[], inner: number[]}} Raster What matplotlib painted of a panel's cell. */

/**
 * @typedef {object} Panel
 * @property {number[]} cell Left, top, right and bottom, as shares of the canvas.
 * @property {number[]} size Of the cell in pixels, on the figure that it was drawn for.
 * @property {number[]} margins Between the cell and the drawing, in the order of `cell`.
 * @property {number[]} limits Left, bottom, right and top in the scene.
 * @property {boolean} equal One scale on both axes.
 * @property {boolean} chart
 * @property {string[]} caption Text and colour.
 * @property {Mark[]} marks
 * @property {Raster | null} raster
 */

/** @typedef {{marks: Mark[][], rasters: (Raster | null)[]}} Back The background of each panel. */

/**
 * @typedef {object} Front
 * @property {string} title
 * @property {string[][]} counters Name and value.
 * @property {string[][]} legend Label, colour, kind and a marker's outline.
 * @property {string} text The picture in words.
 * @property {string} hint
 * @property {[number, string][]} actions Handle and method.
 * @property {string[]} formats
 * @property {number[][]} steps Value and end of each stepper.
 * @property {number[][]} playing The number and the interval of the stepper that plays, if one does.
 * @property {Panel[]} panels
 */

/**
 * @typedef {object} Port Where a panel is on the canvas. A scene's x is at pixel `mx + (x - cx) * sx`.
 * @property {number[]} cell Left, top, right and bottom in pixels.
 * @property {number[]} inner The part that is drawn on.
 * @property {number[]} image Where a raster goes.
 * @property {number} unit Pixels in a point.
 * @property {number} labelUnit The same for labels, which stay legible on a phone.
 * @property {boolean} zooms
 * @property {number} mx
 * @property {number} my
 * @property {number} cx
 * @property {number} cy
 * @property {number} sx
 * @property {number} sy
 */

/** @typedef {{factor: number, x: number, y: number}} Zoom With the shift of the middle, in the scene. */
/** @typedef {{panel: number, mark: Mark, item: number}} Hit */
/** @typedef {{type: string, [field: string]: unknown}} Message */

export {};
