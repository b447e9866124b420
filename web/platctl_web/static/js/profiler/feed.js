// Asking for the figures of the latest setting, with one request in flight at most.
import { ask } from "../server.js";
import { apartFrom, settingQuery, state, viewQuery, withAxes } from "./state.js";

/**
 * Events: `layout`, and then `figures` for each reply, whose `values` say which setting it is for;
 * `waiting` as soon as the state is ahead of them; `settled` when it no longer is; and `failed`.
 */
export const feed = new EventTarget();
export const shown = { layout: null, figures: null, dragging: false };

const drawn = new Map(); // by column: the setting that its curves are for, and how finely
let wanted = null;
let isAsking = false;

export function on(kind, listener) {
  feed.addEventListener(kind, ({ detail }) => listener(detail));
}

function tell(kind, detail) {
  feed.dispatchEvent(new CustomEvent(kind, { detail }));
}

/** Whether a curve or a map stays as it is while its own parameters move. */
export function isFullyKnown() {
  return !shown.figures.unknown.length && !shown.figures.averaged.length;
}

function basis(name, values) {
  return apartFrom(values, isFullyKnown() ? [name] : []);
}

// These two take a reply in, and give the function that shows it. The next request leaves first.
function takeFigures(figures, values, isRough) {
  const taken = { ...figures, values, inputs: new Map(figures.inputs) };
  shown.figures = taken;
  for (const { parameter } of figures.curves) {
    drawn.set(parameter, { basis: basis(parameter, values), isRough });
  }
  return () => tell("figures", taken);
}

export function takeLayout(layout, values) {
  const pin = layout.pin && { ...layout.pin, inputs: new Map(layout.pin.inputs) };
  shown.layout = { ...layout, pin };
  const showFigures = takeFigures(layout.now, values, false);
  return () => {
    tell("layout", shown.layout);
    showFigures();
  };
}

async function askLayout(values) {
  const layout = await ask(`/profiler/layout?${viewQuery()}`);
  return wanted === "layout" ? null : takeLayout(layout, values);
}

async function askMove(values) {
  const isRough = shown.dragging;
  // A parameter that was cleared may be unknown again, which changes every curve.
  const isAnew = [...shown.figures.values.keys()].some((name) => !values.has(name));
  const outdated = shown.layout.columns.filter(({ name }) => {
    const own = drawn.get(name);
    return isAnew || own.basis !== basis(name, values) || (own.isRough && !isRough);
  });
  const query = withAxes(settingQuery(values), outdated);
  if (isRough) query.set("dragging", 1);
  const figures = await ask(`/profiler/move?${query}`);
  if (figures.edition !== shown.layout.edition) wanted = "layout";
  return wanted === "layout" ? null : takeFigures(figures, values, isRough);
}

function askNext() {
  const kind = wanted;
  wanted = null;
  return kind && (kind === "layout" ? askLayout : askMove)(new Map(state.values));
}

async function work() {
  isAsking = true;
  try {
    for (let reply = askNext(); reply; ) {
      const show = await reply;
      reply = askNext();
      show?.();
    }
    tell("settled");
  } catch (failure) {
    wanted = "layout";
    tell("failed", failure);
  } finally {
    isAsking = false;
  }
}

function want(kind) {
  if (wanted !== "layout") wanted = kind;
  tell("waiting");
  if (!isAsking) work();
}

export const move = () => want("move");
/** For a change of the columns, their ranges, the limits or the pin. */
export const rearrange = () => want("layout");

/** Pairs of a parameter and its value, or undefined for the start's own. */
export function set(...pairs) {
  if (pairs.every(([name, value]) => state.values.get(name) === value)) return;
  let fits = true;
  for (const [name, value] of pairs) {
    const { low, high } = shown.layout.columns.find((column) => column.name === name);
    if (value === undefined) state.values.delete(name);
    else state.values.set(name, value);
    if (typeof value === "number" && (value < low || value > high)) fits = false;
  }
  want(fits ? "move" : "layout");
}
