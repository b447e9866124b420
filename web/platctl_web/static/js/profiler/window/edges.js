// A window's two edges in one column, which a pointer or the keys move.
import { html } from "../../elements.js";
import { number } from "../../figures.js";
import { stepIn } from "../dragging.js";
import { feed, move } from "../feed.js";
import { clamp, percent, shareOf, valueAt } from "../scales.js";
import { state } from "../state.js";
import { put, write } from "../writing.js";

const SIDES = ["Lowest", "Highest"];

/** The feed's event `window` says that an edge has moved. */
export function windowEdges(column) {
  const { name, unit } = column;
  if (!state.window.has(name)) return null;
  const band = html("div", { class: "window-band" });
  const edges = SIDES.map((side, at) =>
    html(
      "div",
      {
        class: `window-edge ${at ? "high" : "low"}`,
        role: "slider",
        tabindex: 0,
        "aria-label": `${side} ${name} of the window`,
      },
      html("span"),
    ),
  );

  function draw() {
    const ends = state.window.get(name);
    const shares = ends.map((end) => clamp(shareOf(column, end)));
    Object.assign(band.style, { left: percent(shares[0]), width: percent(shares[1] - shares[0]) });
    edges.forEach((edge, at) => {
      edge.style.left = percent(shares[at]);
      edge.classList.toggle("leftward", shares[at] < 0.5);
      write(edge.firstChild, number(ends[at], 12));
      put(edge, "aria-valuemin", at ? ends[0] : column.low);
      put(edge, "aria-valuemax", at ? column.high : ends[1]);
      put(edge, "aria-valuenow", ends[at]);
      put(edge, "aria-valuetext", `${number(ends[at], 12)} ${unit ?? ""}`);
    });
  }

  /** An edge stops at the other one. */
  function place(at, value) {
    const ends = state.window.get(name);
    if (!ends) return;
    const kept = at ? Math.max(value, ends[0]) : Math.min(value, ends[1]);
    if (kept === ends[at]) return;
    state.window.set(name, ends.with(at, kept));
    draw();
    feed.dispatchEvent(new CustomEvent("window"));
  }

  edges.forEach((edge, at) => {
    let grip = 0; // pixels between the pointer and the edge
    edge.addEventListener("pointerdown", (event) => {
      event.stopPropagation(); // the column would move its own value
      event.preventDefault();
      if (event.button !== 0) return;
      const { left, width } = edge.getBoundingClientRect();
      grip = event.clientX - left - width / 2;
      edge.setPointerCapture(event.pointerId);
      edge.focus({ preventScroll: true, focusVisible: false });
    });
    edge.addEventListener("pointermove", (event) => {
      if (!edge.hasPointerCapture(event.pointerId)) return;
      const { left, width } = edge.parentElement.getBoundingClientRect();
      place(at, valueAt(column, (event.clientX - grip - left) / width));
    });
    // Once it settles, the page writes its address and remembers a step to undo.
    edge.addEventListener("lostpointercapture", move);
    stepIn(edge, (steps) => {
      place(at, valueAt(column, shareOf(column, state.window.get(name)[at]), steps));
      move();
    });
  });
  draw();
  return [band, ...edges];
}
