// The map of two parameters: its choices, its point, and asking for it when the others change.
import { html, note } from "../../elements.js";
import { chance, number, within } from "../../figures.js";
import { ask } from "../../server.js";
import { step } from "../curves/field.js";
import { dragIn, stepIn } from "../dragging.js";
import { on, rearrange, set, shown } from "../feed.js";
import { clamp, percent, placeOf, valueAt } from "../scales.js";
import { apartFrom, keepAddress, settingQuery, state, withAxes } from "../state.js";
import { write } from "../writing.js";
import { MARGIN, mapPicture } from "./picture.js";

const card = document.getElementById("map");
const place = document.getElementById("map-picture");
const [across, up, colour, sure] = card.querySelectorAll("select");
const [picture, reading] = [html("div", { class: "picture" }), html("span", { class: "follows" })];
const [point, pinned] = [
  html("div", { class: "point" }, reading),
  html("div", { class: "point pinned" }),
];
const area = html(
  "div",
  {
    class: "area",
    tabindex: 0,
    role: "application",
    "aria-label": "The setting on the map. The arrow keys move it.",
    "data-any-way": true,
  },
  pinned,
  point,
);
let drawn = null; // the map that is shown, and what it is for
let [isAsking, mustReveal] = [false, false];

const axes = () => state.map.map((name) => shown.layout.columns.find((each) => each.name === name));
const isOpen = () => state.map.length > 0 && !axes().includes(undefined);
const hasChance = () => shown.layout.now.chance !== null;

function rowShown() {
  const row = shown.layout.rows.findIndex(({ name }) => name === state.colour);
  return row >= 0 ? row : hasChance() ? null : 0;
}

function wanted() {
  const others = apartFrom(state.values, state.map);
  return `${withAxes(settingQuery([]), axes())} ${others} ${shown.layout.edition}`;
}

function put(mark, figures) {
  const [x, y] = axes().map((axis) => clamp(placeOf(axis, figures.inputs.get(axis.name))));
  Object.assign(mark.style, { left: percent(x), top: percent(1 - y) });
  mark.classList.toggle("right", x > 0.6);
  mark.classList.toggle("high", y > 0.85);
}

function mark() {
  const [{ figures, layout }, row] = [shown, rowShown()];
  const where = axes()
    .map(({ name }) => number(figures.inputs.get(name)))
    .join(", ");
  const own = row !== null && within(figures.value[row], figures.low[row], figures.high[row]);
  const parts = [
    own && `${own} ${layout.rows[row].unit ?? ""}`.trim(),
    hasChance() && `${chance(figures.chance)} pass`,
  ];
  write(reading, `${parts.filter(Boolean).join(" · ")} at ${where}`);
  put(point, figures);
  pinned.hidden = !layout.pin;
  if (layout.pin) put(pinned, layout.pin);
}

function draw() {
  if (!isOpen() || drawn?.key !== wanted()) return;
  const width = Math.max(place.clientWidth - MARGIN.left - MARGIN.right, 160);
  const height = clamp(0.66 * width, 240, 380);
  const level = hasChance() ? state.sure / 100 : null;
  picture.replaceChildren(mapPicture(drawn.found, axes(), rowShown(), level, width, height));
  for (const [side, size] of Object.entries({
    left: MARGIN.left,
    top: MARGIN.top,
    width,
    height,
  })) {
    area.style[side] = `${size}px`;
  }
  if (!area.isConnected) place.replaceChildren(picture, area);
  mark();
  if (mustReveal) card.scrollIntoView({ block: "end" });
  mustReveal = false;
}

function markAge() {
  const isOld = state.map.length > 0 && (!isOpen() || drawn?.key !== wanted());
  place.ariaBusy = isOld ? "true" : null;
  return isOld;
}

async function refresh() {
  if (!markAge() || !isOpen() || isAsking || shown.dragging) return;
  const key = wanted();
  isAsking = true;
  try {
    drawn = { key, found: await ask(`/profiler/map?${withAxes(settingQuery(), axes())}`) };
  } catch (failure) {
    place.replaceChildren(note("bad", failure.message));
    place.ariaBusy = drawn = null;
    return;
  } finally {
    isAsking = false;
  }
  draw();
  refresh();
}

function choose(names) {
  state.map = names;
  state.columns = [...new Set([...state.columns, ...names])];
  rearrange();
}

on("layout", ({ rows }) => {
  card.hidden = !isOpen();
  if (card.hidden) return;
  [across.value, up.value, sure.value] = [...state.map, state.sure];
  colour.value = rows[rowShown()]?.name ?? "";
  colour.options[0].hidden = colour.options[0].disabled = !hasChance();
  for (const each of [sure.closest(".field"), ...card.querySelectorAll("[data-needs-limits]")]) {
    each.hidden = !hasChance();
  }
  card.querySelector("[data-needs-spec]").hidden = axes().every(
    ({ limit }) => (limit.low ?? limit.high) === null,
  );
});
on("figures", () => isOpen() && mark());
on("waiting", markAge);
on("settled", () => {
  if (mustReveal) draw();
  refresh();
});

card.addEventListener("change", ({ target }) => {
  Object.assign(state, { colour: colour.value || null, sure: sure.value });
  if (across.value === up.value) return choose(state.map.toReversed());
  if (target === across || target === up) return choose([across.value, up.value]);
  draw();
  keepAddress();
});
dragIn(area, area, (x, y) => {
  if (isOpen()) set(...axes().map((axis, n) => [axis.name, valueAt(axis, n ? 1 - y : x)]));
});
stepIn(
  area,
  (steps, key) => isOpen() && step(axes()[/Left|Right|Home|End/.test(key) ? 0 : 1], steps),
);
addEventListener("resize", draw);

const opener = document.getElementById("open-map");
opener.hidden = across.options.length < 2;
opener.addEventListener("click", () => {
  const numeric = [...across.options].map((option) => option.value);
  const first = new Set([...state.map, ...state.columns, ...numeric]);
  mustReveal = true;
  card.hidden = false;
  document.getElementById("map-title").focus();
  choose([...first].filter((name) => numeric.includes(name)).slice(0, 2));
});
document.getElementById("close-map").addEventListener("click", () => {
  choose([]);
  opener.focus();
});
