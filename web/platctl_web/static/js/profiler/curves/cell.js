// One curve, with its band, its limits and its verdict.

import { html, svg } from "../../elements.js";
import { bandPath, clamp, linePath, percent, placeOf, shareOf } from "../scales.js";
import { put } from "../writing.js";

// Without the signs of marks.css, whose dots would pass for points of the curve.
const WORDS = {
  supported: "✓",
  inseparable: "inseparable",
  uncertain: "uncertain",
  no_evidence: "no evidence",
  confirmed: "✓ by a trial",
  refuted: "refuted by a trial",
};

function verdictLink(row, column, { verdict, meaning, partners, evidence }) {
  const shared = partners && verdict === "inseparable" ? ` (${partners})` : "";
  const title = `${column.name} on ${row.name}: ${meaning}${shared}. Open the evidence.`;
  return html(
    "a",
    {
      class: "verdict",
      href: evidence,
      tabindex: -1, // Tab goes from field to field; Influences has the same links
      title,
      "aria-label": `${WORDS[verdict]}: ${title}`,
    },
    WORDS[verdict],
  );
}

function place(dot, column, row, figures) {
  const value = row.at(figures);
  const height = shareOf(row.scale, value);
  put(dot, "cx", percent(clamp(placeOf(column, figures.inputs.get(column.name)))));
  put(dot, "cy", percent(1 - clamp(height)));
  put(dot, "class", value === null ? "none" : height < 0 || height > 1 ? "off" : "");
}

/** `row` is from rows.js, and `effect` is missing for the pass chance. */
export function cell(row, column, effect) {
  const [grid, fails, limits, band, ghost, line] = "grid fails limit band ghost line"
    .split(" ")
    .map((name) => svg("path", { class: name }));
  const [pinDot, dot] = [svg("circle", { r: 3.5, class: "none" }), svg("circle", { r: 4 })];
  const box = { viewBox: "0 0 1000 1000", preserveAspectRatio: "none" };
  const picture = svg(
    "svg",
    { "aria-hidden": "true" },
    svg("svg", box, fails, grid, band, limits, ghost, line),
    svg("g", { class: "pin-dot" }, pinDot),
    svg("g", { class: "dot" }, dot),
  );
  const verdict = row.trust === "none" ? "no_evidence" : (effect?.verdict ?? "chance");
  const link = effect && verdictLink(row, column, effect);
  const path = (curve) => linePath(column, row.scale, curve.at, row.along(curve));
  const y = (value) => 1000 * (1 - shareOf(row.scale, value));
  let [stepping, current] = [null, row.limit];

  /** One line from end to end, or steps where this parameter picks the limit. */
  function drawLimits() {
    const x = (at) => 1000 * clamp(shareOf(column, stepping.steps[at]));
    const stretches = stepping
      ? stepping.limits[row.index].map((ends, at) => [x(at), x(at + 1), ...ends])
      : [[0, 1000, current?.low ?? null, current?.high ?? null]];
    const rule = (from, to, end) => (end === null ? "" : `M${from},${y(end)}H${to}`);
    const shade = (from, to, end, edge) =>
      end === null ? "" : `M${from},${clamp(y(end), 0, 1000)}H${to}V${edge}H${from}Z`;
    const both = (draw) =>
      stretches.map(([a, b, low, high]) => draw(a, b, low, 1000) + draw(a, b, high, 0)).join("");
    put(limits, "d", both(rule));
    put(fails, "d", both(shade));
  }

  return {
    element: html("div", { class: `cell ${verdict}` }, picture, link),

    /** What changes only with the row's scale. */
    frame(pin) {
      put(grid, "d", row.ticks.map((value) => `M0,${y(value)}H1000`).join(""));
      drawLimits();
      if (!pin) return;
      put(ghost, "d", path(pin.curves.find((each) => each.parameter === column.name)));
      place(pinDot, column, row, pin);
    },

    draw(curve) {
      put(line, "d", path(curve));
      if (!effect) return;
      stepping = curve.steps.length ? curve : null;
      if (stepping) drawLimits();
      const ends = [curve.low[row.index], curve.high[row.index]];
      put(band, "d", bandPath(column, row.scale, curve.at, ...ends));
    },

    mark(figures) {
      place(dot, column, row, figures);
      const limit = effect && figures.limits.get(row.name);
      if (limit?.low === current?.low && limit?.high === current?.high) return;
      current = limit;
      drawLimits();
    },
  };
}
