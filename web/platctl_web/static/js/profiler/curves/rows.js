// The rows: each property's figures and its scale, and last the chance of meeting all limits.

import { html, svg } from "../../elements.js";
import { chance, number, span, within } from "../../figures.js";
import { percent, shareOf, ticks, tickText } from "../scales.js";
import { state } from "../state.js";
import { put, write } from "../writing.js";

const ROOM = 0.08; // of a scale, kept free at each end

/** A difference, to as many decimals as the figure that it stands beside. */
export function gap(difference, beside, unit = "") {
  if (!Number.isFinite(difference)) return "";
  const size = Math.abs(difference).toFixed(beside.split(".")[1]?.length ?? 0);
  return `${Number(size) === 0 ? "±" : difference > 0 ? "+" : "−"}${size}${unit}`;
}

/** With one more decimal where it is small: rounded, 36.3 and 37.6 must not read as 36, 38 and +1. */
function fineGap(difference, beside) {
  const decimals = beside.split(".")[1] ?? "";
  const isSmall = Math.abs(difference) * 10 ** decimals.length < 10 && difference !== 0;
  return gap(difference, isSmall ? `0.${decimals}0` : beside);
}

function limitText({ low, high }) {
  if (low !== null && high !== null) return `${number(low, 6)} to ${number(high, 6)}`;
  return low === null ? `≤ ${number(high, 6)}` : `≥ ${number(low, 6)}`;
}

function withScale(row, text) {
  const axis = svg("svg", { class: "scale", "aria-hidden": "true" });
  row.element.append(axis);
  row.useScale = (scale, marks) => {
    Object.assign(row, { scale, ticks: marks });
    const at = (value) => ({ x: "100%", dx: -5, y: percent(1 - shareOf(scale, value)) });
    // A label at the very edge would run into the next row's.
    const clear = marks.filter((value) => Math.abs(shareOf(scale, value) - 0.5) < 0.46);
    const labelled = clear.length > 1 ? clear : marks;
    axis.replaceChildren(...labelled.map((value) => svg("text", at(value), text(value))));
  };
  return row;
}

export function propertyRow(property, index) {
  const { name, unit, limit, trust, verdict, reasons } = property;
  const [value, change, interval, own, against] = [
    html("b"),
    html("span", { class: "gap" }),
    html("span"),
    html("b"),
    html("span"),
  ];
  const isTyped = state.lowest.has(name) || state.highest.has(name);
  const tag = {
    class: `tag ${trust === "none" ? "bad" : "care"}`,
    href: property.accuracy,
    title: `${verdict}. ${reasons}`,
  };
  const label = html(
    "div",
    { class: "label" },
    html(
      "h2",
      {},
      html("a", { href: property.accuracy, title: `${name}: ${reasons}` }, name),
      unit !== name && html("span", { class: "unit" }, unit ?? ""),
      trust !== "usable" && html("a", tag, trust === "none" ? "No skill" : "Care"),
    ),
    html("p", { class: "value follows" }, value, change),
    html(
      "p",
      { class: "interval follows", title: "Nine in ten lab results lie in this interval" },
      interval,
    ),
    limit &&
      html(
        "p",
        {
          class: "against follows",
          title: `The chance of meeting ${isTyped ? "the limit that you typed" : "this limit"}`,
        },
        own,
        against,
      ),
  );
  const kind = `row trust-${trust}${name === state.property ? " chosen" : ""}`;
  const row = {
    ...property,
    index,
    element: html("div", { class: kind }, label),
    at: (figures) => figures.value[index],
    along: (curve) => curve.value[index],
    show(figures, pin) {
      const [now, low, high] = [figures.value, figures.low, figures.high].map(
        (each) => each[index],
      );
      const text = within(now, low, high);
      write(value, text);
      write(change, pin ? fineGap(now - pin.value[index], text) : "");
      write(interval, low === null || high === null ? "no interval" : span(low, high));
      write(own, chance(figures.chances[index]));
      // Another band of the thickness, say, has another limit.
      const current = figures.limits.get(name);
      if (current) write(against, ` for ${limitText(current)}${isTyped ? " ✎" : ""}`);
    },
    /** Widens the scale until it holds these curves, and says whether it had to. */
    fit(curves, most) {
      const parts = curves.flatMap((curve) => [curve.value, curve.low, curve.high]);
      const seen = parts.flatMap((part) => part[index]).filter(Number.isFinite);
      let [low, high] = [Math.min(...seen), Math.max(...seen)];
      const reach = high - low || Math.abs(high) / 10 || 1;
      if (row.scale && row.scale.low <= low && high <= row.scale.high) {
        if (!row.ticks) row.useScale(row.scale, ticks(row.scale, most));
        return false;
      }
      const stepping = curves.flatMap((curve) => curve.limits[index]?.flat() ?? []);
      for (const end of [limit?.low, limit?.high, ...stepping].filter(Number.isFinite)) {
        if (end > low - reach && end < high + reach)
          [low, high] = [Math.min(low, end), Math.max(high, end)];
      }
      const scale = {
        low: Math.min(low - ROOM * reach, row.scale?.low ?? low),
        high: Math.max(high + ROOM * reach, row.scale?.high ?? high),
      };
      row.useScale(scale, ticks(scale, most));
      return true;
    },
  };
  return withScale(row, tickText);
}

export function chanceRow() {
  const about = html("p", { class: "interval" });
  const label = html("div", { class: "label" }, html("h2", {}, "Pass chance"), about);
  const row = {
    element: html("div", { class: "row chance" }, label),
    at: (figures) => figures.chance,
    along: (curve) => curve.chance,
    show({ band }) {
      write(about, band || "of all limits together");
      put(about, "title", band ? `Of all limits together. Their band: ${band}` : "");
    },
    fit: () => false,
  };
  withScale(row, (share) => `${100 * share}%`).useScale({ low: -0.14, high: 1.14 }, [0, 0.5, 1]);
  return row;
}
