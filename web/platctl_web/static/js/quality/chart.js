// Control charts, one below the other. Heats stand evenly apart, so a standstill takes no room.
import { colour, drawing, framed, layout, plain } from "../charts.js";
import { html } from "../elements.js";
import { number, signed, unitOf } from "../figures.js";

const MOST_JOINED = 200;
const MOST_MARKED = 4000; // more are drawn as a line, until the view is zoomed in
const TICKS = 7;
const GAP = 0.075;
const { name, unit, panels, heats, reference, steps } = JSON.parse(
  document.getElementById("drawn").textContent,
);
const count = heats.heat.length;
const withUnit = (text) => `${text} ${unitOf(name, unit)}`.trim();

function description(at) {
  const { heat, time, grade, value, low, high, ewma, error, bound } = heats;
  const lines = [
    [heat[at], grade[at], time[at]?.slice(0, 16)].filter(Boolean).join(", "),
    `${name} ${withUnit((bound[at] ?? "") + number(value[at]))}`,
    low[at] === null ? "no limits" : `limits ${number(low[at])} to ${number(high[at])}`,
    ewma[at] !== null && `EWMA ${withUnit(number(ewma[at]))}`,
    error[at] !== null && `model’s error ${withUnit(signed(error[at]))}`,
  ];
  return lines
    .filter(Boolean)
    .map((line) => plain(line))
    .join("<br>");
}

function heatAddress(at) {
  const id = heats.sample_id[at];
  return id === null ? `/heat?name=${encodeURIComponent(heats.heat[at])}` : `/sample?id=${id}`;
}

const descriptions = heats.heat.map((_, at) => description(at));
const modeFor = (shown) =>
  shown <= MOST_JOINED ? "lines+markers" : shown <= MOST_MARKED ? "markers" : "lines";

function traces(panel, row) {
  const known = [...panel.y.keys()].filter((at) => panel.y[at] !== null);
  const of = (places, values) => ({
    x: places,
    y: places.map((at) => values[at]),
    yaxis: `y${row + 1}`,
  });
  const points = (places) => ({
    ...of(places, panel.y),
    customdata: places,
    hovertext: places.map((at) => descriptions[at]),
    hoverinfo: "text",
  });
  // A heat without limits pinches the band shut.
  const end = (values) => values.map((value, at) => value ?? panel.y[at]);
  const edge = { mode: "lines", hoverinfo: "skip", line: { shape: "hvh", width: 0 } };
  const isSmooth = panel.key === "ewma";
  return [
    { ...of(known, end(panel.low)), ...edge },
    { ...of(known, end(panel.high)), ...edge, fill: "tonexty", fillcolor: colour("band") },
    {
      ...points(known),
      meta: isSmooth ? "smooth" : "heats",
      mode: isSmooth ? "lines" : modeFor(count),
      line: { color: colour(isSmooth ? "curve" : "muted"), width: isSmooth ? 1.6 : 0.7 },
      marker: { color: colour("ink"), size: 4.5, opacity: 0.75 },
    },
    {
      ...points(known.filter((at) => panel.signal[at])),
      mode: "markers",
      marker: { color: colour("limit"), symbol: "diamond", size: isSmooth ? 6 : 9 },
    },
  ];
}

function ticks([from, to]) {
  const [first, last] = [Math.max(Math.ceil(from), 0), Math.min(Math.floor(to), count - 1)];
  const stride = Math.max(Math.ceil((last - first + 1) / TICKS), 1);
  const tickvals = [];
  for (let at = first + Math.floor(stride / 2); at <= last; at += stride) tickvals.push(at);
  const text = (at) => heats.time[at]?.slice(0, 10) ?? plain(heats.heat[at], 14);
  return { tickvals, ticktext: tickvals.map(text) };
}

function arranged(footer) {
  const order = `Heats in the order of ${heats.time[0] ? "time" : "their numbers"}`;
  const whole = layout({ title: order }, { title: unit ?? "" }, footer);
  const range = [-0.5 - count / 200, count - 0.5 + count / 200];
  const height = (1 - GAP * (panels.length - 1)) / panels.length;
  const label = { showarrow: false, yref: "paper", xanchor: "left", yanchor: "bottom" };
  const across = { xref: "paper", x0: 0, x1: 1, line: { color: colour("muted"), width: 1 } };
  const upright = { yref: "paper", y0: 0, y1: 1 };
  Object.assign(whole, { showlegend: false, shapes: [], margin: { ...whole.margin, t: 44 } });
  Object.assign(whole.xaxis, ticks(range), { showgrid: false, anchor: `y${panels.length}` });
  whole.xaxis.autorangeoptions = { minallowed: range[0], maxallowed: range[1] };
  const { yaxis } = whole;
  panels.forEach(({ title, centre }, row) => {
    const top = 1 - row * (height + GAP);
    const domain = [Math.max(top - height, 0), top];
    whole[`yaxis${row ? row + 1 : ""}`] = { ...structuredClone(yaxis), domain, fixedrange: true };
    const [text, font] = [plain(title, 90), { weight: 600 }];
    whole.annotations.push({ ...label, xref: "paper", x: 0, y: top, text, font });
    const yref = `y${row ? row + 1 : ""}`;
    if (centre !== null)
      whole.shapes.push({ type: "line", ...across, yref, y0: centre, y1: centre });
  });
  const above = (x, text, tint) =>
    whole.annotations.push({ ...label, x, y: 1, yshift: 20, text, font: { color: colour(tint) } });
  if (reference) {
    const [x0, x1] = [reference[0] - 0.5, reference[1] + 0.5];
    const look = { fillcolor: colour("faint"), opacity: 0.18, line: { width: 0 }, layer: "below" };
    whole.shapes.push({ type: "rect", ...upright, x0, x1, ...look });
    above(x0, "Reference period", "muted");
  }
  for (const { position, size, gradual } of steps) {
    const [x, line] = [position - 1.5, { color: colour("second"), width: 1.5, dash: "dash" }];
    whole.shapes.push({ type: "line", ...upright, x0: x, x1: x, line });
    above(x, plain(`${gradual ? "Drift" : "Step"} ${withUnit(signed(size, 2))}`), "second");
    whole.annotations.at(-1).xanchor = x > 0.9 * count ? "right" : "left";
  }
  return whole;
}

drawing(async () => {
  const place = document.getElementById("control-chart");
  const data = panels.flatMap(traces);
  const hint = html(
    "span",
    { class: "hint" },
    "Drag across to zoom in. Click a point to open its heat.",
  );
  const plot = await framed(place, data, arranged(place.dataset.footer), hint, heatAddress);
  const dotted = [...data.keys()].filter((at) => data[at].meta === "heats");
  plot.on("plotly_relayout", () => {
    const { range } = plot.layout.xaxis;
    const { tickvals, ticktext } = ticks(range);
    const marks = { "xaxis.tickvals": tickvals, "xaxis.ticktext": ticktext };
    window.Plotly.update(plot, { mode: modeFor(range[1] - range[0]) }, marks, dotted);
  });
});
