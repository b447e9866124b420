// What every page does.
import { html, note } from "./elements.js";
import { pursue, sendForms, showFault } from "./forms.js";
import { markup } from "./server.js";
import { arrangeTables } from "./tables.js";

/** Slow content. It gets the page's own arguments too, so that its tables keep their order. */
async function fill(place) {
  const source = new URL(place.dataset.later, location.href);
  const own = new Set(source.searchParams.keys());
  for (const [name, value] of new URLSearchParams(location.search)) {
    if (!own.has(name)) source.searchParams.append(name, value);
  }
  place.setAttribute("aria-busy", "true");
  try {
    place.replaceChildren(await markup(source));
    place.dispatchEvent(new Event("filled", { bubbles: true }));
  } catch (failure) {
    const again = html("button", { type: "button" }, "Try again");
    again.addEventListener("click", () => fill(place));
    place.replaceChildren(note("bad", failure.message), html("p", {}, again));
  }
  place.removeAttribute("aria-busy");
}

sendForms();
arrangeTables();
for (const place of document.querySelectorAll("[data-later]")) fill(place);
for (const place of document.querySelectorAll("[data-job]")) {
  pursue({ job: place.dataset.job }, place).catch((failure) => showFault(place, failure));
}
const notice = sessionStorage.getItem("notice");
if (notice) {
  sessionStorage.removeItem("notice");
  document.getElementById("notice").append(note("good", notice));
}
document.documentElement.dataset.ready = "";
