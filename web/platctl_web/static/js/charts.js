// Charts that zoom, drawn by plotly.js in the shell's colours. A page also links css/charts.css.
import { html, note } from "./elements.js";
import { unitOf } from "./figures.js";

const MOST_POINTS = 2000; // at a time: zooming in brings the others
const CONFIG = {
  displaylogo: false,
  displayModeBar: false,
  doubleClick: "autosize",
  responsive: true,
  showSendToCloud: false,
  showTips: false,
  typesetMath: false,
};
const CORNER = { xref: "paper", yref: "paper", x: 1, y: 0, showarrow: false };
let loading;

export const colour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** plotly reads markup in every label, so each text passes through here. */
export function plain(text, most = 70) {
  const letters = [...String(text)];
  const half = most / 2;
  const cut =
    letters.length > most ? [...letters.slice(0, half), "…", ...letters.slice(-half)] : letters;
  return cut.join("").replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

const painted = () => new Promise((wake) => requestAnimationFrame(() => setTimeout(wake)));

/** Fetches plotly.js once, after the page has been painted. */
export function plotly() {
  loading ??= new Promise((resolve, reject) => {
    // The content security policy refuses <style> elements. This element stops plotly from adding
    // its own rules. Its map library's, which no setting turns off, are dropped while it loads.
    const { head } = document;
    head.append(html("meta", { id: "plotly.js-style-global", class: "no-inline-styles" }));
    head.appendChild = (node) =>
      node.localName === "style" ? node : head.insertBefore(node, null);
    const script = html("script", { src: "/plotly.js" });
    script.onload = () => resolve(window.Plotly);
    script.onerror = () => reject(new Error("The chart could not be loaded. Reload the page."));
    painted().then(() => head.append(script));
  }).finally(() => delete document.head.appendChild);
  return loading;
}

function axis({ title, unit, type, names, zero, include }) {
  const ticks = names && {
    tickvals: names.map((_, at) => at),
    ticktext: names.map((name) => plain(name, 20)),
  };
  return {
    title: {
      text: title ? plain(title, 44) + (unitOf(title, unit) ? ` (${plain(unit, 16)})` : "") : "",
      standoff: 8,
    },
    type: type ?? "linear",
    automargin: true,
    autorangeoptions: { include },
    exponentformat: "none",
    ticklabelstandoff: 3,
    gridcolor: colour("line"),
    zeroline: Boolean(zero),
    zerolinecolor: colour("muted"),
    ...ticks,
  };
}

/** The `footer` stays on a picture that is saved. */
export function layout(x, y, footer) {
  const font = {
    family: getComputedStyle(document.body).fontFamily,
    size: 12,
    color: colour("ink"),
  };
  return {
    font,
    xaxis: axis(x),
    yaxis: axis(y),
    annotations: footer
      ? [{ ...CORNER, text: plain(footer), font: { size: 11, color: colour("muted") } }]
      : [],
    margin: { l: 8, r: 8, t: 8, b: 8 },
    hovermode: "closest",
    hoverlabel: { font, bgcolor: colour("paper"), bordercolor: colour("faint"), align: "left" },
    legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom", itemsizing: "constant" },
    paper_bgcolor: colour("paper"),
    plot_bgcolor: colour("paper"),
  };
}

function lineTrace({ x, y, name, tint, width = 2, dash, marked, texts }) {
  return {
    x,
    y,
    name: name && plain(name),
    showlegend: Boolean(name),
    mode: marked === "only" ? "markers" : marked ? "lines+markers" : "lines",
    line: { color: tint, width, dash },
    marker: { size: marked === "only" ? 11 : 5 },
    hovertext: texts?.map((text) => plain(text, 120)),
    hoverinfo: texts ? "text" : "skip",
  };
}

/** The places of the lowest and the highest value, which keep the axes whole. */
function extremes(values) {
  let [low, high] = [0, 0];
  values.forEach((value, at) => {
    if (value < values[low]) low = at;
    if (value > values[high]) high = at;
  });
  return values.length ? [low, high] : [];
}

/**
 * Draws `lines` and `points` in `place`, on the axes `x` and `y`: { title, unit, type, names, zero,
 * include }, where an axis always reaches the values to `include`.
 * `points` has the arrays x, y and group, with the points that matter most first; `groups`, each
 * { name, tint }; `describe(at)`, a point's lines of text; and `address(at)`, where a click leads.
 */
export async function draw(place, { x, y, lines = [], points = { x: [], y: [], groups: [] } }) {
  const hint = html("span", { class: "hint" });
  const ends = [...extremes(points.x), ...extremes(points.y)];

  function visible(across, up) {
    const fits = (value, range) => !range || (value >= range[0] && value <= range[1]);
    const inside = [...points.x.keys()].filter(
      (at) => fits(points.x[at], across) && fits(points.y[at], up),
    );
    const drawn = [...new Set([...inside.slice(0, MOST_POINTS), ...ends])];
    const counts = [MOST_POINTS, inside.length].map((count) => count.toLocaleString("en"));
    hint.textContent =
      inside.length > MOST_POINTS
        ? `About ${counts[0]} of ${counts[1]} points are drawn. Drag to zoom in and see the rest.`
        : "Drag to zoom in.";
    const parts = points.groups.map((_, group) => drawn.filter((at) => points.group[at] === group));
    const each = (value) => parts.map((part) => part.map(value));
    return {
      x: each((at) => points.x[at]),
      y: each((at) => points.y[at]),
      customdata: parts,
      hovertext: each((at) =>
        points
          .describe(at)
          .map((text) => plain(text))
          .join("<br>"),
      ),
    };
  }

  const first = visible();
  const clouds = points.groups.map(({ name, tint }, group) => ({
    ...Object.fromEntries(Object.entries(first).map(([key, parts]) => [key, parts[group]])),
    name: plain(name, 24),
    showlegend: points.groups.length > 1,
    mode: "markers",
    hoverinfo: "text",
    marker: { color: tint, size: points.x.length > 300 ? 5 : 8, opacity: 0.7 },
  }));
  const traces = [...clouds, ...lines.map(lineTrace)];
  const plot = await framed(
    place,
    traces,
    layout(x, y, place.dataset.footer),
    hint,
    points.address,
  );
  plot.on("plotly_relayout", () => {
    if (points.x.length > MOST_POINTS)
      window.Plotly.restyle(plot, visible(...zoomed(plot)), [...clouds.keys()]);
  });
}

const zoomed = ({ layout: { xaxis, yaxis } }) =>
  [xaxis, yaxis].map((each) => !each.autorange && each.range);

/** Plots in `place`, above a `hint` and the buttons. A point leads to `address(customdata)`. */
export async function framed(place, traces, arrangement, hint, address) {
  const Plotly = await plotly();
  await painted(); // so that the page answers between two charts
  const plot = html("div", { class: "plot", role: "img", "aria-label": place.dataset.name });
  const whole = html("button", { type: "button", hidden: true }, "Zoom out");
  const save = html("button", { type: "button" }, "Save picture");
  place.replaceChildren(plot, html("div", { class: "zoom" }, hint, whole, save));
  await Plotly.newPlot(plot, traces, arrangement, CONFIG);

  save.onclick = () =>
    Plotly.downloadImage(plot, {
      filename: place.id,
      scale: 2,
      width: plot.clientWidth,
      height: plot.clientHeight,
    });
  whole.onclick = () => Plotly.relayout(plot, { "xaxis.autorange": true, "yaxis.autorange": true });
  plot.on("plotly_relayout", () => {
    whole.hidden = !zoomed(plot).some(Boolean);
  });
  plot.on("plotly_hover", ({ points: [point] }) =>
    plot.classList.toggle("leads", "customdata" in point),
  );
  plot.on("plotly_unhover", () => plot.classList.remove("leads"));
  plot.on("plotly_click", ({ points: [{ customdata: at }], event }) => {
    if (at === undefined) return;
    if (event.ctrlKey || event.metaKey) window.open(address(at));
    else location.assign(address(at));
  });
  place.removeAttribute("aria-busy");
  return plot;
}

/** Runs `work`, which draws the page's charts. Those that it fails to draw say why. */
export async function drawing(work) {
  try {
    await Promise.all([plotly(), work()]);
  } catch (failure) {
    for (const place of document.querySelectorAll(".chart[aria-busy]")) {
      place.replaceChildren(note("bad", failure.message));
      place.removeAttribute("aria-busy");
    }
  }
}
