// Sorting, filtering and paging in place. The server does the work, and the address follows.
import { clearFaults, showFault } from "./forms.js";
import { markup } from "./server.js";

const TYPING_PAUSE = 200;
const latest = new WeakMap();

/** Give `url` this table's arguments, as `view` has them. */
function withView(url, view, key) {
  for (const part of ["sort", "order", "filter", "page"]) {
    const name = `${key}.${part}`;
    if (view.searchParams.get(name)) url.searchParams.set(name, view.searchParams.get(name));
    else url.searchParams.delete(name);
  }
  return url;
}

async function show(section, view, pause = 0) {
  latest.get(section)?.abort();
  const request = new AbortController();
  latest.set(section, request);
  section.querySelector(".rows").setAttribute("aria-busy", "true");
  await new Promise((wake) => setTimeout(wake, pause));
  try {
    const fresh = (await markup(view, request.signal)).getElementById(section.id);
    if (!fresh) return location.reload();
    const focused = document.activeElement.dataset.view;
    clearFaults(section);
    for (const part of [".rows", ".downloads"]) {
      section.querySelector(part).replaceWith(fresh.querySelector(part) ?? "");
    }
    section.querySelector("[data-source]").dataset.source = view.href;
    if (focused)
      (
        section.querySelector(`[data-view="${focused}"]`) ?? section.querySelector(".scroller")
      )?.focus();
    history.replaceState(
      history.state,
      "",
      withView(new URL(location.href), view, section.dataset.table),
    );
  } catch (failure) {
    if (request.signal.aborted) return;
    section.querySelector(".rows").removeAttribute("aria-busy");
    clearFaults(section);
    showFault(section, failure);
  }
}

/** An address that sorts, filters or pages a table is about that table. */
function unfold(place) {
  for (const fold of place.querySelectorAll("details:has([data-arranged])")) fold.open = true;
}

export function arrangeTables() {
  unfold(document);
  document.addEventListener("filled", ({ target }) => unfold(target));
  document.addEventListener("click", (event) => {
    const link = event.target.closest("[data-table] a[data-view]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    show(link.closest("[data-table]"), new URL(link.href));
  });
  document.addEventListener("input", ({ target }) => {
    if (!target.matches("[data-table] [data-source]")) return;
    const section = target.closest("[data-table]");
    const view = new URL(target.dataset.source, location.href);
    view.searchParams.set(`${section.dataset.table}.filter`, target.value);
    view.searchParams.delete(`${section.dataset.table}.page`);
    show(section, view, TYPING_PAUSE);
  });
  // A cell that is too narrow for its text tells the whole of it.
  document.addEventListener("pointerover", ({ target }) => {
    const cell = target.closest?.("[data-table] td");
    if (cell && cell.scrollWidth > cell.clientWidth) cell.title = cell.textContent;
  });
}
