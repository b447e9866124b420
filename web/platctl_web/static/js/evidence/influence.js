// A property against one parameter: the model's stored curves, and the samples' own values.
import { colour, draw, drawing } from "../charts.js";
import { number } from "../figures.js";
import { chartData, commonest, ends, samples, withUnit } from "./points.js";

const TINTS = ["curve", "caution", "step-rolling_mill", "step-hydrogen_removal", "ink"];

/** A text's values stand side by side, in `names`. */
function curves(data, names) {
  return data.curves.reverse().flatMap((curve) => {
    const x = names ? curve.text_value.map((text) => names.indexOf(text)) : curve.value;
    const texts = curve.predicted.map((value, at) => {
      const setting = curve.text_value[at] ?? withUnit(number(curve.value[at]), data.unit);
      return `${withUnit(number(value), data.property_unit)} at ${setting}`;
    });
    const line = { x, y: curve.predicted, texts, marked: names && "only" };
    if (curve.method[0] === "swing") return [{ ...line, tint: colour("curve"), width: 3 }];
    const isKnown = (at) => !curve.extrapolation[at] && !curve.outside_grade[at];
    const known = { ...line, y: line.y.map((y, at) => (isKnown(at) ? y : null)) };
    const thin = { tint: colour("step-other"), width: 1.2 };
    return [...(names ? [] : [{ ...line, ...thin, dash: "dot" }]), { ...known, ...thin }];
  });
}

function cloud({ points, unit, property_unit }, names) {
  const grades = commonest(points.grade.filter(Boolean)).slice(0, TINTS.length);
  const group = points.grade.map((grade) => grades.indexOf(grade) + 1);
  const rest = grades.length
    ? { name: "Others", tint: colour("faint") }
    : { name: "", tint: colour("curve") };
  const groups = [rest, ...grades.map((name, at) => ({ name, tint: colour(TINTS[at]) }))];
  const spread = (at) => 0.5 * (((at * 0.618) % 1) - 0.5);
  const about = (at) => [
    `measured ${withUnit(points.measured[at], property_unit)}`,
    `at ${points.text_value[at] ?? withUnit(points.value[at], unit)}`,
  ];
  return {
    x: names ? points.text_value.map((text, at) => names.indexOf(text) + spread(at)) : points.value,
    y: points.measured,
    group,
    groups,
    ...samples(points, about),
  };
}

drawing(async () => {
  const data = await chartData();
  const texts = [data.points, ...data.curves].flatMap((each) => each.text_value).filter(Boolean);
  const names = texts.length ? [...new Set(texts)].sort() : undefined;
  const x = { title: data.parameter, unit: data.unit, names };
  // On a scale of its own, the faintest curve would look steep.
  const y = { title: data.property, unit: data.property_unit, include: ends(data.points.measured) };
  const place = document.getElementById("curves");
  if (place) await draw(place, { x, y, lines: curves(data, names) });
  await draw(document.getElementById("measured"), { x, y, points: cloud(data, names) });
});
