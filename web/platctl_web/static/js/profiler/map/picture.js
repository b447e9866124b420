// The map's picture: contours, the passing region, the samples and the outside of the data.
import { svg } from "../../elements.js";
import { unitOf } from "../../figures.js";
import { clamp, shareOf, ticks, tickText } from "../scales.js";
import { region } from "./contours.js";

export const MARGIN = { left: 62, top: 8, right: 14, bottom: 44 };
const CHANCES = [0.1, 0.5, 0.8, 0.9, 0.95, 0.99];

const titled = ({ name, unit }) =>
  (name.length > 50 ? `${name.slice(0, 48)}…` : name) + (unitOf(name, unit) ? ` (${unit})` : "");

/** Each label goes where its line is furthest from the frame and from earlier labels. */
function labelled(lines, width, height) {
  const taken = [];
  return lines.map(({ points, text }) => {
    const room = ([x, y]) =>
      Math.min(
        x - 8,
        width - x - 8,
        2 * y,
        2 * (height - y),
        60,
        ...taken.map(([a, b]) => Math.hypot(x - a, y - b) - 16),
      );
    const best = points.reduce((one, other) => (room(other) > room(one) ? other : one), points[0]);
    if (!best || room(best) < 14) return null;
    taken.push(best);
    return svg("text", { class: "contour-label", x: best[0], y: best[1] }, text);
  });
}

function contours(found, row, width, height) {
  const grid = row === null ? found.chance : found.value[row];
  const [low, high] = [Math.min(...grid.flat()), Math.max(...grid.flat())];
  const levels =
    row === null ? CHANCES : high - low > 1e-6 * Math.abs(high) ? ticks({ low, high }, 10) : [];
  const text = (level) => (row === null ? `${Math.round(100 * level)}%` : tickText(level));
  return levels.map((level) => ({ ...region(grid, level, width, height), text: text(level) }));
}

/** `row` is a property's position, or null for the chance. `sure` is null without limits. */
export function mapPicture(found, [across, up], row, sure, width, height) {
  const x = (value) => width * shareOf(across, value);
  const y = (value) => height * (1 - shareOf(up, value));
  const path = (kind, d) => svg("path", { class: kind, d });
  const where = (grid, level) => region(grid, level, width, height);
  const dots = (pairs) =>
    pairs.map(([a, b]) => `M${x(a).toFixed(1)},${y(b).toFixed(1)}h0`).join("");
  // Where an axis picks the band, the other's limit is no straight line, and is traced.
  const isStraight = !across.picksLimits && !up.picksLimits;
  const limitOf = ({ limit }) => (isStraight ? limit : { low: null, high: null });
  const ends = (axis) => Object.values(limitOf(axis)).filter((end) => end !== null);
  const lines = contours(found, row, width, height);
  const failing =
    sure &&
    where(
      found.chance.map((line) => line.map((share) => -share)),
      -sure,
    );
  // A limit on a formula has no straight line. It is traced where the axes' own limits are met.
  const last = found.off_spec.length - 1;
  const allowed = (axis, n) => {
    const at = (end, open) => last * clamp(shareOf(axis, end ?? open));
    const { low, high } = limitOf(axis);
    return clamp(n, Math.ceil(at(low, axis.low)), Math.floor(at(high, axis.high)));
  };
  const otherwise = found.off_spec.map((line, m) =>
    line.map((_, n) => found.off_spec[allowed(up, m)][allowed(across, n)]),
  );
  const spec = [
    ...ends(across).map((end) => `M${x(end)},0V${height}`),
    ...ends(up).map((end) => `M0,${y(end)}H${width}`),
  ];
  const hatch = svg(
    "pattern",
    {
      id: "hatch",
      width: 7,
      height: 7,
      patternUnits: "userSpaceOnUse",
      patternTransform: "rotate(45)",
    },
    svg("rect", { width: 7, height: 7 }),
    svg("path", { d: "M1,0V7" }),
  );
  const inside = svg(
    "svg",
    { width, height, class: "inside" },
    lines.map(({ area }) => path("shade", area)),
    failing && path("fails", failing.area),
    path("outside", where(found.outside, 0.5).area),
    path("others", dots(found.others)),
    path("own", dots(found.own)),
    lines.map(({ edge }) => path("contour", edge)),
    path("spec", spec.join("") + where(otherwise, 0.5).edge),
    failing && path("passes", failing.edge),
    labelled(lines, width, height),
  );
  const text = (kind, place, words) => svg("text", { class: kind, ...place }, words);
  return svg(
    "svg",
    {
      width: width + MARGIN.left + MARGIN.right,
      height: height + MARGIN.top + MARGIN.bottom,
      "aria-hidden": "true",
    },
    hatch,
    svg(
      "g",
      { transform: `translate(${MARGIN.left},${MARGIN.top})` },
      inside,
      svg("rect", { class: "frame", width, height }),
      ticks(across, width / 70).map((value) =>
        text("across", { x: x(value), y: height + 16 }, tickText(value)),
      ),
      ticks(up, height / 45).map((value) => text("up", { x: -6, y: y(value) }, tickText(value))),
      text("title", { x: width / 2, y: height + 37 }, titled(across)),
      text("title", { transform: `translate(-49,${height / 2}) rotate(-90)` }, titled(up)),
    ),
  );
}
