// The profiler's page: its buttons, its address, and the table of what differs.

import { note } from "../elements.js";
import { markup } from "../server.js";
import { put } from "./writing.js";
import "./aims.js";
import "./dialogs.js";
import { feed, on, rearrange, shown, takeLayout } from "./feed.js";
import "./map/map.js";
import "./outcome.js"; // before the sheet, which takes the height that this leaves
import "./window/panel.js";
import { forgetScales } from "./curves/sheet.js";
import "./starts.js";
import { fullQuery, keepAddress, opening, state } from "./state.js";
import "./undo.js";

const PAUSE = 200; // so that a held key does not ask for the table at every step
const differences = document.getElementById("differences");
const whole = document.getElementById("whole");
let [pausing, request] = [null, null];

async function showDifferences() {
  keepAddress();
  const own = new AbortController();
  request = own;
  try {
    const hasAny = state.pin || state.values.size;
    differences.replaceChildren(
      hasAny ? await markup(`/profiler/differences?${fullQuery()}`, own.signal) : "",
    );
  } catch (failure) {
    if (own.signal.aborted) return;
    differences.replaceChildren(note("bad", failure.message));
  }
  differences.removeAttribute("aria-busy");
}

on("waiting", () => {
  clearTimeout(pausing);
  request?.abort();
  put(differences, "aria-busy", "true");
});
on("settled", () => {
  if (shown.dragging) return;
  put(differences, "aria-busy", "true");
  pausing = setTimeout(showDifferences, PAUSE);
});

document.getElementById("pin").addEventListener("click", () => {
  Object.assign(state, { pin: state.pin ? null : new Map(state.values), rank: null });
  rearrange();
});
document.getElementById("reset").addEventListener("click", () => {
  state.values.clear();
  forgetScales();
  rearrange();
});
if (whole) {
  whole.checked = state.whole;
  whole.addEventListener("change", () => {
    state.whole = whole.checked;
    forgetScales();
    rearrange();
  });
}

takeLayout(opening.layout, new Map(state.values))();
feed.dispatchEvent(new CustomEvent("settled"));
