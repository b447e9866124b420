// From values to places. A share runs from 0 to 1 along an axis, and a path through a box of 1000.
import { number } from "../figures.js";

export const clamp = (value, low = 0, high = 1) => Math.min(Math.max(value, low), high);
export const percent = (share) => `${(100 * share).toFixed(2)}%`;
export const shareOf = ({ low, high }, value) => (value - low) / (high - low);
const tidy = (value) => Number(value.toPrecision(12));

/** The least of 1, 2 and 5 times a power of ten that is at least so large. */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((times) => times * power >= least * (1 - 1e-9));
}

export function ticks({ low, high }, most) {
  for (let wanted = most; ; wanted++) {
    const step = roundStep((high - low) / wanted);
    const first = Math.ceil(low / step - 1e-9);
    const length = Math.floor(high / step + 1e-9) - first + 1;
    if (!(length < 2)) return Array.from({ length }, (_, n) => tidy((first + n) * step));
  }
}

export const tickText = (value) => number(value, 7);

/** Where a column's value lies: a text by its level's number. */
export function placeOf(column, value) {
  return shareOf(column, column.levels.length ? column.levels.indexOf(value) : value);
}

/** The round value at this share of a column, or so many steps beyond it. */
export function valueAt(column, share, steps = 0) {
  const { low, high, levels } = column;
  const exact = low + clamp(share) * (high - low);
  if (levels.length) return levels[clamp(Math.round(exact) + steps, 0, levels.length - 1)];
  const step = roundStep((high - low) / 250);
  const count = clamp(
    Math.round(exact / step) + steps,
    Math.ceil(low / step),
    Math.floor(high / step),
  );
  return clamp(tidy(count * step), low, high);
}

/** Through points in order of x, without overshooting any of them. */
function smooth(xs, ys) {
  const rises = xs.slice(1).map((x, n) => (ys[n + 1] - ys[n]) / (x - xs[n]) || 0);
  const slopes = xs.map((_, n) => {
    const [before, after] = [rises[n - 1] ?? rises[n], rises[n] ?? rises[n - 1]];
    return before * after > 0 ? (2 * before * after) / (before + after) : 0;
  });
  const point = (n, way) => `${(xs[n] + way).toFixed(1)},${(ys[n] + way * slopes[n]).toFixed(1)}`;
  let path = point(0, 0);
  for (let n = 1; n < xs.length; n++) {
    const third = (xs[n] - xs[n - 1]) / 3;
    path += `C${point(n - 1, third)} ${point(n, -third)} ${point(n, 0)}`;
  }
  return path;
}

const across = (column, at) => at.map((value) => 1000 * shareOf(column, value));
const down = (scale, values) => values.map((value) => 1000 * (1 - shareOf(scale, value)));

export function linePath(column, scale, at, values) {
  if (values.includes(null)) return "";
  const [xs, ys] = [across(column, at), down(scale, values)];
  if (!column.levels.length) return `M${smooth(xs, ys)}`;
  const half = 320 / xs.length;
  return xs.map((x, n) => `M${x - half},${ys[n]}h${2 * half}`).join("");
}

export function bandPath(column, scale, at, lows, highs) {
  if (lows.includes(null) || highs.includes(null)) return "";
  const [xs, tops, bottoms] = [across(column, at), down(scale, highs), down(scale, lows)];
  if (!column.levels.length) {
    return `M${smooth(xs, tops)}L${smooth(xs.toReversed(), bottoms.toReversed())}Z`;
  }
  const half = 320 / xs.length;
  return xs
    .map((x, n) => `M${x - half},${tops[n]}h${2 * half}V${bottoms[n]}h${-2 * half}Z`)
    .join("");
}

/** The shares at which each run of marks begins and ends. */
export function runs(column, marks) {
  const edge = (n) =>
    column.levels.length ? n / marks.length : clamp((n - 0.5) / (marks.length - 1));
  const found = [];
  marks.forEach((marked, n) => {
    if (marked && marks[n - 1]) found.at(-1)[1] = edge(n + 1);
    else if (marked) found.push([edge(n), edge(n + 1)]);
  });
  return found;
}
