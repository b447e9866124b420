// Today's checks arrive one by one. The worst goes first, and the headline sums them up.
const WORST_FIRST = ["alarm", "watch", undefined, "unchecked", "clear"];
const list = document.getElementById("checks");
const places = [...list.children];

const verdictOf = (place) => place.querySelector("[data-verdict]")?.dataset.verdict;
const checks = (count) => `${count} ${count === 1 ? "check" : "checks"}`;

function headline() {
  const count = (...verdicts) =>
    places.filter((place) => verdicts.includes(verdictOf(place))).length;
  const running = places.filter((place) => place.hasAttribute("aria-busy")).length;
  const [found, unmade] = [count("alarm", "watch"), count("unchecked", undefined) - running];
  if (found) return `${checks(found)} of ${places.length} found something to look at.`;
  if (running) return "Checking…";
  if (unmade === places.length) return "No check could be made in full. Each says what it needs.";
  if (unmade) return `Nothing was found, but ${checks(unmade)} could not be made in full.`;
  return "Nothing needs attention.";
}

function arrange() {
  const rank = (place) => WORST_FIRST.indexOf(verdictOf(place));
  const focused = document.activeElement;
  places
    .toSorted((one, other) => rank(one) - rank(other))
    .forEach((place, at) => {
      if (list.children[at] !== place) list.insertBefore(place, list.children[at]);
    });
  if (list.contains(focused)) focused.focus({ preventScroll: true });
  document.getElementById("headline").textContent = headline();
}

for (const place of places) {
  new MutationObserver(arrange).observe(place, { attributeFilter: ["aria-busy"] });
}
arrange();
