// Held-out predictions against the lab's results, and their misses.
import { colour, draw, drawing } from "../charts.js";
import { number, signed } from "../figures.js";
import { chartData, ends, samples, withUnit } from "./points.js";

function cloud({ points, unit }, x, y) {
  const splits = [...new Set(points.held_out_in)].sort(); // verification comes last, on top
  const tint = (name) => colour(name === "Verification" ? "limit" : "curve");
  const about = (at) => [
    points.time[at]?.replace(" 00:00", ""),
    `measured ${withUnit(points.measured[at], unit)}`,
    `predicted ${withUnit(number(points.predicted[at]), unit)}`,
    `miss ${withUnit(signed(points.miss[at]), unit)}`,
  ];
  return {
    x: points[x],
    y: points[y],
    group: points.held_out_in.map((name) => splits.indexOf(name)),
    groups: splits.map((name) => ({ name, tint: tint(name) })),
    ...samples(points, about),
  };
}

function parity(data) {
  const { points, property, unit } = data;
  const diagonal = ends(points.measured.concat(points.predicted));
  return {
    x: { title: `Measured ${property}`, unit },
    y: { title: `Predicted ${property}`, unit },
    points: cloud(data, "measured", "predicted"),
    lines: [{ x: diagonal, y: diagonal, tint: colour("muted"), width: 1 }],
  };
}

function misses(data) {
  const { points, periods, property, unit } = data;
  const y = { title: `Miss of ${property}`, unit, zero: true };
  if (new Set(points.time.filter(Boolean)).size < 2) {
    return {
      x: { title: `Predicted ${property}`, unit },
      y,
      points: cloud(data, "predicted", "miss"),
    };
  }
  const dated = Object.entries(points).map(([key, all]) => [
    key,
    all.filter((_, at) => points.time[at]),
  ]);
  return {
    x: { type: "date" },
    y,
    points: cloud({ points: Object.fromEntries(dated), unit }, "time", "miss"),
    lines: [{ x: periods.time, y: periods.miss, name: "Mean", tint: colour("ink"), marked: true }],
  };
}

if (document.getElementById("charts")) {
  drawing(async () => {
    const data = await chartData();
    await draw(document.getElementById("parity"), parity(data));
    await draw(document.getElementById("misses"), misses(data));
  });
}
