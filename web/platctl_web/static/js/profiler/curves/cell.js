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
  return {
    element: html("div", { class: `cell ${verdict}` }, picture, link),

    /** What changes only with the row's scale. */
    frame(pin) {
      const y = (value) => 1000 * (1 - shareOf(row.scale, value));
      const rules = (values) => values.map((value) => `M0,${y(value)}H1000`).join("");
      const { low = null, high = null } = row.limit ?? {};
      const shade = (end, edge) =>
        end === null ? "" : `M0,${clamp(y(end), 0, 1000)}H1000V${edge}H0Z`;
      put(grid, "d", rules(row.ticks));
      put(limits, "d", rules([low, high].filter((end) => end !== null)));
      put(fails, "d", shade(low, 1000) + shade(high, 0));
      if (!pin) return;
      put(ghost, "d", path(pin.curves.find((each) => each.parameter === column.name)));
      place(pinDot, column, row, pin);
    },

    draw(curve) {
      put(line, "d", path(curve));
      if (!effect) return;
      const ends = [curve.low[row.index], curve.high[row.index]];
      put(band, "d", bandPath(column, row.scale, curve.at, ...ends));
    },

    mark: (figures) => place(dot, column, row, figures),
  };
}
