// Going back a step, after a stray drag or a Reset. The browser's Back button leaves the page.
import { on, rearrange, shown } from "./feed.js";
import { state } from "./state.js";

const KEPT = ["values", "pin", "columns", "map", "window", "lowest", "highest", "rank"];
const HELD = 250; // milliseconds between two steps of a held key, which count as one
const button = document.getElementById("undo");
const earlier = [];
let [last, lastAt, isHeld] = [snapshot(), 0, false];

function snapshot() {
  return structuredClone(Object.fromEntries(KEPT.map((key) => [key, state[key]])));
}

const asText = (step) =>
  JSON.stringify(step, (_, part) => (part instanceof Map ? [...part] : part));

function remember() {
  const now = snapshot();
  if (asText(now) === asText(last)) return;
  if (!isHeld || performance.now() - lastAt > HELD) earlier.push(last);
  [last, lastAt] = [now, performance.now()];
  button.disabled = !earlier.length;
}

function undo() {
  remember();
  if (!earlier.length) return;
  last = earlier.pop();
  Object.assign(state, structuredClone(last));
  button.disabled = !earlier.length;
  rearrange();
}

on("settled", () => shown.dragging || remember());
button.addEventListener("click", undo);
document.addEventListener("keyup", () => {
  isHeld = false;
});
document.addEventListener("keydown", (event) => {
  isHeld = event.repeat;
  if (event.key !== "z" || !(event.ctrlKey || event.metaKey) || shown.dragging) return;
  if (event.target.closest("dialog, form, [data-typed]")) return;
  event.preventDefault();
  undo();
});
