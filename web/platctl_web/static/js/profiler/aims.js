// Asking for the cheapest aim. The curves stay free to drag while the search runs.
import { note } from "../elements.js";
import { clearFaults, showFault } from "../forms.js";
import { follow } from "../jobs.js";
import { ask, markup } from "../server.js";
import { on } from "./feed.js";
import { fullQuery, keepAddress, state, viewQuery } from "./state.js";

const form = document.getElementById("aim-form");
const place = document.getElementById("proposals");
const button = form.querySelector("button");

async function showProposals() {
  place.setAttribute("aria-busy", "true");
  try {
    place.replaceChildren(await markup(`/profiler/aims?${fullQuery()}`));
  } catch (failure) {
    place.replaceChildren(note("bad", failure.message));
  }
  place.removeAttribute("aria-busy");
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  clearFaults(form);
  button.disabled = true;
  form.setAttribute("aria-busy", "true");
  try {
    const { job, aim } = await ask(`/profiler/aims?${viewQuery()}`, new FormData(form));
    place.replaceChildren();
    if ((await follow(job, form)).state !== "done") return;
    Object.assign(state, { aim, run: null, rank: null });
    document.getElementById("proposal").hidden = true;
    keepAddress();
    await showProposals();
    if (form.getBoundingClientRect().top < innerHeight) place.scrollIntoView({ block: "nearest" });
  } catch (failure) {
    showFault(form, failure);
  } finally {
    button.disabled = false;
    form.removeAttribute("aria-busy");
  }
});

on("settled", () => {
  const [unused, names] = [document.getElementById("unused"), [...state.values.keys()]];
  unused.hidden = !names.length || Boolean(state.rank);
  unused.firstElementChild.textContent = `The search does not start from what you set above (${names.join(", ")}). To hold a parameter at a value, tick it and give that value as both ends of its range.`;
});

document.getElementById("open-aim").addEventListener("click", () => {
  document.getElementById("aim").scrollIntoView();
  document.getElementById("aim-title").focus({ preventScroll: true });
});
if (state.aim) showProposals();
