// The samples of a page's charts, as pages/evidence/records.py sends them.
import { note } from "../elements.js";
import { ask } from "../server.js";

const charts = document.getElementById("charts");

export async function chartData() {
  const data = await ask(charts.dataset.source);
  const [sent, total] = [data.points.heat.length, data.total].map((n) => n.toLocaleString("en"));
  if (sent !== total)
    charts.after(note("plain", `These charts hold ${sent} of the ${total} samples.`));
  return data;
}

export const withUnit = (text, unit) => (unit ? `${text} ${unit}` : String(text));

/** What charts.js needs to name each sample and open it. `about` gives a sample's own lines. */
export function samples(points, about) {
  function name(at) {
    const [heat, sample, row] = [points.heat[at], points.sample[at], points.source_row[at]];
    const names = [heat && `heat ${heat}`, sample && `sample ${sample}`].filter(Boolean);
    return [names.join(", ") || `row ${row}`, points.grade[at] && `grade ${points.grade[at]}`];
  }
  return {
    describe: (at) => [...name(at), ...about(at)].filter(Boolean),
    address: (at) => `/sample?id=${points.sample_id[at]}&model=${charts.dataset.model}`,
  };
}

export const ends = (values) =>
  values.length
    ? [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))]
    : undefined;

/** Each distinct value, the commonest first. */
export function commonest(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts.keys()].sort((one, other) => counts.get(other) - counts.get(one));
}
