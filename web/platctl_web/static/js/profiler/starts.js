// Choosing other steel or another model keeps the columns, the typed limits and the map.

const KEPT = /^(show|range|map|colour|sure|property|min\..*|max\..*)$/s;
const OF_THE_STEEL = /^(grade|heat|billet|sample|pinned|set\..*|pin\..*)$/s;

for (const form of document.querySelectorAll("[data-start]")) {
  form.querySelector("select")?.addEventListener("change", () => form.requestSubmit());
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const query = new URLSearchParams(new FormData(form));
    const chosen = new Set(query.keys());
    for (const [key, value] of new URLSearchParams(location.search)) {
      const stays = KEPT.test(key) || ("sameSteel" in form.dataset && OF_THE_STEEL.test(key));
      if (stays && !chosen.has(key)) query.append(key, value);
    }
    location.assign(`/profiler?${query}`);
  });
}
