// Moving a value with a mouse, a finger or the keys.
import { move, shown } from "./feed.js";

// A `pointermove` waits for the next frame, and so would the request that it causes.
export const MOVED = "onpointerrawupdate" in window ? "pointerrawupdate" : "pointermove";
const SLIP = 6; // pixels that a finger moves before it drags, since it may mean to scroll

/** `moved` gets the pointer's shares of the element's width and height. */
export function dragIn(element, handle, moved) {
  let first = null;
  const follow = (event) => {
    const box = element.getBoundingClientRect();
    moved((event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height);
  };
  const end = (event) => {
    if (event.pointerId !== first?.pointerId) return;
    const wasDragging = shown.dragging;
    first = null;
    shown.dragging = false;
    if (wasDragging) move();
    else if (event.type === "pointerup") follow(event);
  };
  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary || event.target.closest("a")) return;
    first = event;
    element.setPointerCapture(event.pointerId);
    handle.focus({ preventScroll: true, focusVisible: false });
    if (event.pointerType === "touch") return;
    event.preventDefault();
    shown.dragging = true;
    follow(event);
  });
  element.addEventListener(MOVED, (event) => {
    if (event.pointerId !== first?.pointerId) return;
    const distance = Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY);
    const isSideways = Math.abs(event.clientX - first.clientX) > 0.7 * distance;
    shown.dragging ||= distance > SLIP && (isSideways || "anyWay" in element.dataset);
    if (shown.dragging) follow(event);
  });
  element.addEventListener("pointerup", end);
  element.addEventListener("pointercancel", end);
}

const STEPS = new Map([
  ["ArrowRight", 1],
  ["ArrowUp", 1],
  ["ArrowLeft", -1],
  ["ArrowDown", -1],
  ["PageUp", 10],
  ["PageDown", -10],
  ["Home", -1e6],
  ["End", 1e6],
]);

/** `stepped` gets the number of steps and the key. Shift makes ten of each. */
export function stepIn(element, stepped, keys = [...STEPS.keys()]) {
  element.addEventListener("keydown", (event) => {
    if (!keys.includes(event.key) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    stepped(STEPS.get(event.key) * (event.shiftKey ? 10 : 1), event.key);
  });
}
