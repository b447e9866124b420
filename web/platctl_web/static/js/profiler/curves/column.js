// One parameter: its field, a curve for each row, and its axis over the plant's data.

import { html, svg } from "../../elements.js";
import { number } from "../../figures.js";
import { dragIn, stepIn } from "../dragging.js";
import { set, shown } from "../feed.js";
import { clamp, percent, placeOf, runs, shareOf, ticks, tickText, valueAt } from "../scales.js";
import { windowEdges } from "../window/edges.js";
import { put } from "../writing.js";
import { cell } from "./cell.js";
import { currentValue, head, step } from "./field.js";

function at(element, from, to) {
  element.style.left = percent(clamp(from));
  if (to !== undefined) element.style.width = percent(clamp(to) - clamp(from));
  return element;
}

function histogram({ counts, grade_counts: own, levels }) {
  const [most, width] = [Math.max(...counts, 1), 1000 / counts.length];
  const inset = levels.length ? 0.18 * width : 0;
  const bar = (count, n) =>
    count ? `M${n * width + inset},100v${-8 - (92 * count) / most}h${width - 2 * inset}V100Z` : "";
  return svg(
    "svg",
    { viewBox: "0 0 1000 100", preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("path", { class: "all", d: counts.map(bar).join("") }),
    svg("path", { class: "own", d: own.map(bar).join("") }),
  );
}

function labels(column, width) {
  if (column.levels.length) {
    const each = column.levels.map((level) => html("span", { title: level }, level));
    return html("div", { class: "levels" }, each);
  }
  const halfWidth = (value) => (3.5 * tickText(value).length) / width;
  const widest = 2 * Math.max(...ticks(column, 4).map(halfWidth)) + 10 / width;
  const all = ticks(column, clamp(1 / widest, 2, 8));
  const isWhole = (value) =>
    0.5 - Math.abs(shareOf(column, value) - 0.5) > halfWidth(value) - 4 / width;
  const marks = (all.filter(isWhole).length > 1 ? all.filter(isWhole) : all).map((value) => {
    const share = clamp(
      shareOf(column, value),
      halfWidth(value) - 4 / width,
      1 - halfWidth(value) + 4 / width,
    );
    return at(html("span", {}, tickText(value)), share);
  });
  return html("div", { class: "ticks" }, marks);
}

/** The stretches of the axis that the grade's composition does not allow. */
function offSpec(column) {
  const { low, high } = column.limit;
  const shade = (side, ...ends) => at(html("div", { class: `off-spec ${side}` }), ...ends);
  return [
    low !== null && low > column.low && shade("below", 0, shareOf(column, low)),
    high !== null && high < column.high && shade("above", shareOf(column, high), 1),
  ].filter(Boolean);
}

function limitHint({ name, limit: { low, high } }) {
  const ends = [low !== null && `at least ${low}`, high !== null && `at most ${high}`];
  const text = ends.filter(Boolean).join(" and ");
  return text ? `The grade allows ${name} of ${text}` : null;
}

export function parameterColumn(column, rows, pin, width) {
  const { name, unit, levels } = column;
  const top = head(column);
  const cells = rows.map((row) => cell(row, column, column.effects[row.index]));
  const [outside, cursor, handle] = ["outsides", "cursor", "handle"].map((kind) =>
    html("div", { class: kind }),
  );
  const ends = levels.length ? [0, levels.length - 1] : [column.low, column.high];
  const slider = html(
    "div",
    {
      class: "axis",
      role: "slider",
      tabindex: 0,
      title: limitHint(column),
      "data-name": name,
      "aria-label": name,
      "aria-valuemin": ends[0],
      "aria-valuemax": ends[1],
    },
    histogram(column),
    labels(column, width),
    handle,
  );
  const pinned =
    pin && at(html("div", { class: "cursor pinned" }), placeOf(column, pin.inputs.get(name)));
  const pictures = cells.map((each) => each.element);
  const plot = html(
    "div",
    { class: "plot" },
    pictures,
    slider,
    outside,
    offSpec(column),
    pinned,
    cursor,
    windowEdges(column),
  );
  dragIn(plot, slider, (share) => set([name, valueAt(column, share)]));
  stepIn(slider, (steps) => step(column, steps));

  let hatched = "";
  return {
    name,
    cells,
    head: top,
    curve: null,
    element: html("div", { class: "column" }, top.element, plot),

    /** In a drag, only this follows at once: more would delay the figures by a frame's work. */
    follow() {
      at(handle, placeOf(column, currentValue(column)));
    },

    ask() {
      const value = currentValue(column);
      top.show();
      this.follow();
      put(slider, "aria-valuenow", levels.length ? levels.indexOf(value) : value);
      put(slider, "aria-valuetext", levels.length ? value : `${number(value, 6)} ${unit ?? ""}`);
    },

    draw(curve) {
      this.curve = curve;
      const { unknown, averaged } = shown.figures;
      const isFarOff = !curve.isExact && [...unknown, ...averaged].includes(name);
      put(plot, "data-curves", curve.isExact ? "exact" : isFarOff ? "vague" : "rough");
      for (const each of cells) each.draw(curve);
      const stretches = runs(column, curve.outside);
      if (hatched === String(stretches)) return;
      hatched = String(stretches);
      outside.replaceChildren(...stretches.map((ends) => at(html("div"), ...ends)));
    },

    mark(figures) {
      at(cursor, placeOf(column, figures.inputs.get(name)));
      const limit = figures.composition.get(name) ?? column.limit;
      if (limit.low !== column.limit.low || limit.high !== column.limit.high) {
        column.limit = limit; // that of another band
        for (const shade of plot.querySelectorAll(".off-spec")) shade.remove();
        outside.after(...offSpec(column));
        slider.title = limitHint(column) ?? "";
      }
      for (const each of cells) each.mark(figures);
    },
  };
}
