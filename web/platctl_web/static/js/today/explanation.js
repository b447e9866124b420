// Choosing another property or sample redraws the explanation in place, and the address follows.
import { clearFaults, showFault } from "../forms.js";
import { markup } from "../server.js";

const place = document.getElementById("why");
let latest;

async function explain(search) {
  latest?.abort();
  const request = new AbortController();
  latest = request;
  const focused = document.activeElement.id;
  place.setAttribute("aria-busy", "true");
  try {
    place.replaceChildren(await markup(`/heat/explanation${search}`, request.signal));
    history.replaceState(history.state, "", search);
    document.getElementById(focused)?.focus();
  } catch (failure) {
    if (request.signal.aborted) return;
    clearFaults(place);
    showFault(place, failure);
  }
  place.removeAttribute("aria-busy");
}

place?.addEventListener("click", (event) => {
  const link = event.target.closest(".tabs a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  explain(link.search);
});
place?.addEventListener("submit", (event) => {
  event.preventDefault();
  explain(`?${new URLSearchParams(new FormData(event.target))}`);
});
