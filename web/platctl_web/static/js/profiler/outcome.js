// What stays in view: the pass chance, the cost and the warnings. Also the notes under the curves.
import { html, note } from "../elements.js";
import { chance, number } from "../figures.js";
import { gap } from "./curves/rows.js";
import { on, rearrange, shown } from "./feed.js";
import { opening, settingQuery, state } from "./state.js";
import { put, write } from "./writing.js";

const byId = (id) => document.getElementById(id);
const main = document.querySelector("main");
const LATE = 150; // milliseconds without fresh figures, after which the old ones fade
let [fading, flagged] = [null, ""];

function total(id, text, change) {
  write(byId(id).querySelector("b"), text);
  write(byId(id).querySelector(".gap"), change);
}

const worded = (limits) => limits.replaceAll("<=", " ≤ ").replaceAll(">=", " ≥ ");

function flags({ extrapolated, beyond, offSpec, unknown, averaged }) {
  const { cautions, inUse } = shown.layout;
  const doubt = "The plant has not made such steel, so the intervals and chances may not hold.";
  const slight = "It is past the training range, though too little to change the prediction much.";
  const drawn = `Drawn from comparable steel: ${unknown.join(", ")}.`;
  const found = [
    inUse && [
      "care",
      `Model ${inUse} is in use, not this one`,
      "Predictions and Today take that one. Open it.",
      `?${new URLSearchParams({ ...Object.fromEntries(settingQuery([])), model: inUse })}`,
    ],
    extrapolated && ["care", `Outside the data: ${extrapolated}`, doubt],
    !extrapolated && beyond.length && ["", `Just past the data: ${beyond.join(", ")}`, slight],
    offSpec && [
      "bad",
      `Off specification: ${worded(offSpec)}`,
      "The chance is for the lab test alone.",
    ],
    unknown.length && ["", `${unknown.length} not known`, drawn, "#notes"],
    averaged.length && [
      "",
      `Samples differ in ${averaged.join(", ")}`,
      "The intervals span all of them, until that is set.",
      "#notes",
    ],
    cautions.length && [
      "care",
      `${cautions.length} caution${cautions[1] ? "s" : ""}`,
      cautions.join(" "),
      "#notes",
    ],
  ].filter(Boolean);
  if (flagged === String(found)) return;
  flagged = String(found);
  const tag = ([kind, text, hint, href]) =>
    html(href ? "a" : "span", { class: `tag ${kind}`, title: `${text}. ${hint}`, href }, text);
  byId("flags").replaceChildren(...found.map(tag));
}

/** Why the search's chance is not the one in the bar. */
function proposalText(values) {
  const { rank, chance: own, present_chance: today, trial_first: trial } = opening.proposal;
  const aims = opening.proposal.values;
  const isShown =
    aims.length === values.size && aims.every(([name, aim]) => values.get(name) === aim);
  const what = isShown ? `This is proposal ${rank}` : `You have moved away from proposal ${rank}`;
  const needs = trial ? ` It needs a trial of ${trial} first.` : "";
  if (opening.proposal.isOld || shown.layout.edition !== opening.layout.edition) {
    return `${what}. The store has changed since that search, so search again before you act on it.`;
  }
  const chances =
    own === null
      ? ""
      : ` With the plant's scatter around the aim, its chance is ${chance(own)}, against ${chance(today)} today. The figures here are for steel that hits the setting exactly.`;
  return `${what}; today's practice is pinned.${chances}${needs}`;
}

function fadeSoon() {
  clearTimeout(fading);
  fading = setTimeout(() => main.classList.add("behind"), LATE);
}

on("layout", ({ rows, pin, cautions, remarks, now }) => {
  const hasLimits = rows.some((row) => row.limit);
  byId("pass").querySelector("button").hidden = hasLimits;
  byId("pass").querySelector("b").hidden = !hasLimits;
  byId("cost").hidden = now.cost === null;
  byId("pin").textContent = pin ? "Unpin" : "Pin";
  byId("pin-sign").hidden = !pin;
  byId("proposal").hidden = !state.rank;
  if (state.rank) write(byId("proposal").firstElementChild, proposalText(state.values));
  const box = (kind, texts) =>
    html(
      "div",
      { class: `note ${kind}` },
      texts.map((text) => html("p", {}, text)),
    );
  const boxes = [cautions.length && box("care", cautions), remarks.length && box("plain", remarks)];
  byId("notes").replaceChildren(...boxes.filter(Boolean));
});

on("figures", (figures) => {
  const { pin } = shown.layout;
  const points = pin && figures.chance !== null ? 100 * (figures.chance - pin.chance) : null;
  const cost =
    figures.cost === null
      ? ""
      : figures.cost.toFixed(figures.cost < 100 ? 2 : figures.cost < 1000 ? 1 : 0);
  total("pass", chance(figures.chance), gap(points, "", " points"));
  total("cost", cost || number(null), pin ? gap(figures.cost - pin.cost, cost) : "");
  flags(figures);
  if (state.rank) write(byId("proposal").firstElementChild, proposalText(figures.values));
  main.classList.toggle("extrapolated", Boolean(figures.extrapolated));
  main.classList.toggle("behind", false);
  put(byId("trouble"), "hidden", "");
  fadeSoon();
});

on("waiting", () => {
  if (!byId("sheet").hasAttribute("aria-busy")) fadeSoon();
  put(byId("sheet"), "aria-busy", true);
});

on("settled", () => {
  clearTimeout(fading);
  main.classList.toggle("behind", false);
  byId("sheet").removeAttribute("aria-busy");
});

on("failed", (failure) => {
  const again = html("button", { type: "button" }, "Try again");
  const fault = note("bad", `${failure.message} The faded figures are for an earlier setting. `);
  again.addEventListener("click", rearrange);
  fault.firstElementChild.append(again);
  byId("trouble").replaceChildren(fault);
  byId("trouble").hidden = false;
  byId("sheet").removeAttribute("aria-busy");
  main.classList.add("behind");
});
