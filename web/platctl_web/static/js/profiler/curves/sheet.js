// The grid of curves. A layout builds it, and figures move its paths in place.
import { html } from "../../elements.js";
import { on, shown } from "../feed.js";
import { clamp } from "../scales.js";
import { parameterColumn } from "./column.js";
import { chanceRow, propertyRow } from "./rows.js";

const sheet = document.getElementById("sheet");
// In pixels. profiler.css has the same heights for the heads, the axes and the chance.
const LABELS = 200;
const BESIDE_ROWS = 58 + 42 + 30;
const CHANCE = 54;
let [rows, columns, rowHeight, scales] = [[], [], 0, new Map()];

/** So that all rows fit the window, where they can. */
function fitHeight(layout) {
  const top = sheet.getBoundingClientRect().top + scrollY;
  const hasChance = rows.length > layout.rows.length;
  const room = innerHeight - top - BESIDE_ROWS - (hasChance ? CHANCE : 0);
  rowHeight = clamp(Math.floor(room / layout.rows.length), 76, 200);
  sheet.style.setProperty("--row", `${rowHeight}px`);
}

function build(layout) {
  shown.dragging = false; // the column that held the pointer goes
  const focused = sheet.contains(document.activeElement) && document.activeElement.ariaLabel;
  const kind = document.activeElement.tagName;
  const typed = new Map(columns.map(({ name, head }) => [name, head.suspend()]));
  rows = layout.rows.map(propertyRow);
  for (const row of rows) row.scale = scales.get(JSON.stringify([row.name, row.limit]));
  if (layout.now.chance !== null) rows.push(chanceRow());
  fitHeight(layout);
  const width = clamp((sheet.clientWidth - LABELS) / layout.columns.length - 8, 92, 420);
  columns = layout.columns.map((column) => parameterColumn(column, rows, layout.pin, width));
  const corner = html("p", { class: "corner" }, "Drag in a column, or type its value.");
  const labels = html(
    "div",
    { class: "labels" },
    corner,
    rows.map((row) => row.element),
  );
  sheet.replaceChildren(labels, ...columns.map((column) => column.element));
  for (const { name, head } of columns) if (typed.get(name)) head.resume(typed.get(name));
  const controls = [...sheet.querySelectorAll(kind)];
  controls.find((each) => each.ariaLabel === focused)?.focus({ preventScroll: true });
}

/** A scale only widens, and never during a drag. */
function fitScales(anew) {
  const curves = [...columns.map((column) => column.curve), ...(shown.layout.pin?.curves ?? [])];
  const widened = rows.map((row) => row.fit(curves, clamp(Math.round(rowHeight / 22), 3, 7)));
  scales = new Map(rows.map((row) => [JSON.stringify([row.name, row.limit]), row.scale]));
  if (!anew && !widened.includes(true)) return false;
  for (const column of columns) for (const cell of column.cells) cell.frame(shown.layout.pin);
  return true;
}

function paint(figures) {
  const anew = columns[0].curve === null;
  const fresh = new Map(figures.curves.map((curve) => [curve.parameter, curve]));
  for (const column of columns) column.curve = fresh.get(column.name) ?? column.curve;
  const rescaled = (anew || !shown.dragging) && fitScales(anew);
  for (const column of columns) {
    if (rescaled || fresh.has(column.name)) column.draw(column.curve);
    column.mark(figures);
    column.ask();
  }
  for (const row of rows) row.show(figures, shown.layout.pin);
}

/** The next layout fits its scales to its own curves alone. */
export function forgetScales() {
  scales = new Map();
}

on("layout", build);
on("figures", paint);
on("refined", (curve) => {
  paint({ ...shown.figures, curves: [curve] });
  const { cells } = columns.find(({ name }) => name === curve.parameter);
  for (const cell of cells) cell.frame(shown.layout.pin);
});
on("waiting", () => {
  for (const column of columns) shown.dragging ? column.follow() : column.ask();
});

let lastWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth === lastWidth || shown.dragging) return;
  lastWidth = innerWidth;
  const curves = columns.map((column) => column.curve);
  build(shown.layout);
  paint({ ...shown.figures, curves });
});
