// What Chart.js does not draw: the reference line, spreads, published values, and the values of bars.

/**
 * @typedef {CanvasRenderingContext2D} Pen
 *
 * @typedef {object} Mark A point as it lies on the canvas
 * @property {number} x
 * @property {number} y
 * @property {number} top Of its bar, which may hang below the reference
 * @property {number} width Of its bar, or 0 on a curve
 * @property {number[]} [spread]
 * @property {number} [published]
 * @property {string} colour
 * @property {string} label
 */

/** @type {(pen: Pen, colour: string, ...corners: [number, number][]) => void} */
function stroke(pen, colour, ...corners) {
  pen.beginPath();
  corners.forEach(([x, y]) => pen.lineTo(x, y));
  pen.strokeStyle = colour;
  pen.stroke();
}

/** @type {(pen: Pen, mark: Mark) => void} */
function drawSpread(pen, { x, width, spread, colour }) {
  if (!spread) return;
  const [low, high] = spread;
  stroke(pen, width ? INK : colour, [x - 4, low], [x + 4, low], [x, low], [x, high], [x - 4, high], [x + 4, high]);
}

/** @type {(pen: Pen, mark: Mark) => void} A diamond, tied to what was measured. */
function drawPublished(pen, { x, y, width, published: at, colour }) {
  if (at === undefined) return;
  const reach = Math.min(5, width / 2 || Infinity);
  stroke(pen, colour, [x, y], [x, at]);
  stroke(pen, INK, [x - reach, at], [x, at - reach], [x + reach, at], [x, at + reach], [x - reach, at]);
  pen.fillStyle = "white";
  pen.fill();
  pen.stroke();
}

/** @type {(pen: Pen, marks: Mark[]) => void} Of all the bars, or of none if they would run together. */
function drawLabels(pen, marks) {
  const fits = [11, 10, 9].some(size => {
    pen.font = `${size}px ${Chart.defaults.font.family}`;
    return marks.every(({ label, width }) => pen.measureText(label).width < width);
  });
  if (!fits) return;
  Object.assign(pen, { textAlign: "center", fillStyle: INK, strokeStyle: "white", lineWidth: 3, lineJoin: "round" });
  for (const { x, top, spread = [], published = Infinity, label } of marks) {
    let baseline = Math.min(top, ...spread) - 4;
    // Just above a diamond that stands clear of its bar, a label would be read as the diamond's.
    if (published > top - 20 && published < top + 5) baseline = published < top - 5 ? top + 12 : published - 8;
    pen.strokeText(label, x, baseline);
    pen.fillText(label, x, baseline);
  }
}

/**
 * A plugin for one chart.
 * @param {Plot} plot
 */
function annotations({ series, reference, y: axis }) {
  const format = axis.format === formatNumber ? formatBrief : axis.format;
  return {
    id: "annotations",
    afterDatasetsDraw(/** @type {any} */ chart) {
      const { ctx: pen, chartArea: { left, right } } = chart;
      const level = (/** @type {number} */ value) => chart.scales.y.getPixelForValue(value);
      const marks = series.flatMap(({ points, colour }, dataset) => points.flatMap((point, index) => {
        const { x, y, base = y, width = 0 } = chart.getDatasetMeta(dataset).data[index];
        return !Number.isFinite(point.y) ? [] : [{
          x, y, top: Math.min(y, base), width, colour, label: width ? format(point.y) : "",
          spread: point.spread?.map(level),
          published: point.published === undefined ? undefined : level(point.published),
        }];
      }));
      pen.save();
      pen.lineWidth = 1.25;
      if (reference !== undefined) {
        pen.setLineDash([4, 3]);
        stroke(pen, MUTED, [left, level(reference)], [right, level(reference)]);
        pen.setLineDash([]);
      }
      marks.forEach(mark => drawSpread(pen, mark));
      marks.forEach(mark => drawPublished(pen, mark));
      drawLabels(pen, marks);
      pen.restore();
    },
  };
}
