// The window's panel: its parameters, its figures, and the way to the widest one and to its card.
import { html } from "../../elements.js";
import { BLANK, chance } from "../../figures.js";
import { ask } from "../../server.js";
import { on, rearrange, shown } from "../feed.js";
import { valueAt } from "../scales.js";
import { keepAddress, settingQuery, state, withWindow } from "../state.js";
import { put, write } from "../writing.js";

const MOST = 6;
const TAIL = 0.1; // of the samples, on each side of a new range
const part = (name) => document.getElementById(`window-${name}`);
const [panel, opener, widest] = ["window", "open-window", "widest"].map((id) =>
  document.getElementById(id),
);
let [answered, isAsking] = [null, false];

const query = () => String(withWindow(settingQuery(new Map())));
const mayVary = (column) => !column.levels.length && !column.picksLimits;

/** Where most of this steel's samples lie. */
function usualEdges(column) {
  const counts = column.grade_counts.some(Boolean) ? column.grade_counts : column.counts;
  const total = counts.reduce((sum, count) => sum + count, 0);
  const binAt = (share) => {
    let sum = 0;
    return counts.findIndex((count) => {
      sum += count;
      return sum >= share * total;
    });
  };
  return [binAt(TAIL), binAt(1 - TAIL) + 1].map((bin) => valueAt(column, bin / counts.length));
}

function say(text, isUnfit) {
  write(part("faults"), text);
  part("faults").classList.toggle("unfit", isUnfit);
}

function show(found, failure) {
  write(part("worst"), chance(found?.chance));
  write(part("mean"), chance(found?.meanChance));
  write(part("past"), Number.isFinite(found?.past) ? `${Math.round(100 * found.past)}%` : BLANK);
  const faults = failure?.message ?? found.shortfalls.join(" ");
  say(faults || `It lies inside the data, and has ${state.least}% throughout.`, Boolean(faults));
}

/** A link never leads to other edges than those on the page. */
function link(found) {
  for (const name of ["details", "card"]) put(part(name), "href", found?.[name] ?? null);
  put(part("figures"), "data-behind", found ? null : "");
}

/** One request is in flight at most, and the next is for the newest edges. */
async function judge() {
  const wanted = () => `${query()} ${shown.layout.edition}`;
  if (isAsking || !state.window.size || answered === wanted()) return;
  isAsking = true;
  link(null);
  let found = null;
  while (state.window.size && answered !== wanted()) {
    answered = wanted();
    try {
      found = await ask(`/profiler/window?${query()}`);
      show(found);
    } catch (failure) {
      found = null;
      show(null, failure);
    }
  }
  link(found);
  isAsking = false;
}

function choice(column) {
  const { name } = column;
  const isChosen = state.window.has(name);
  const box = html("input", {
    type: "checkbox",
    value: name,
    checked: isChosen,
    disabled: state.window.size === (isChosen ? 1 : MOST),
  });
  box.addEventListener("change", () => {
    if (box.checked) state.window.set(name, usualEdges(column));
    else state.window.delete(name);
    rearrange();
  });
  return html("label", {}, box, name);
}

on("layout", ({ columns }) => {
  for (const name of state.window.keys()) {
    if (!state.columns.includes(name)) state.window.delete(name);
  }
  panel.hidden = !state.window.size;
  opener.disabled = !columns.some(mayVary);
  const focused = part("choices").contains(document.activeElement) && document.activeElement.value;
  const offered = columns.filter((column) => mayVary(column) || state.window.has(column.name));
  part("choices").replaceChildren(...offered.map(choice));
  [...part("choices").querySelectorAll("input")].find((box) => box.value === focused)?.focus();
  judge();
});
on("window", judge);

opener.addEventListener("click", () => {
  const offered = shown.layout.columns.filter(mayVary);
  const mapped = offered.filter(({ name }) => state.map.includes(name));
  for (const column of state.window.size ? [] : (mapped.length ? mapped : offered).slice(0, 2)) {
    state.window.set(column.name, usualEdges(column));
  }
  panel.hidden = false;
  part("title").focus();
  rearrange();
});
document.getElementById("close-window").addEventListener("click", () => {
  state.window.clear();
  opener.focus();
  rearrange();
});
part("least").value = state.least;
part("least").addEventListener("change", () => {
  state.least = part("least").value;
  keepAddress();
  judge();
});
widest.addEventListener("click", async () => {
  if (panel.hasAttribute("aria-busy")) return;
  const asked = query();
  put(panel, "aria-busy", "true");
  say("Searching…", false);
  try {
    const { edges } = await ask(`/profiler/window/widest?${asked}`);
    if (asked === query()) state.window = new Map(edges);
    answered = null;
    rearrange();
  } catch (failure) {
    say(failure.message, true);
  }
  put(panel, "aria-busy", null);
});
