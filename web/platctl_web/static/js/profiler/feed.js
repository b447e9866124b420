// Asking for the figures of the latest setting, with one request in flight at most.
import { ask } from "../server.js";
import { apartFrom, settingQuery, state, viewQuery, withAxes } from "./state.js";

/**
 * Events: `layout`, and then `figures` for each reply, whose `values` say which setting it is for;
 * `waiting` as soon as the state is ahead of them; `settled` when it no longer is; and `failed`.
 * Those curves are rough. Once the setting rests, `refined` brings the exact ones, one at a time.
 */
export const feed = new EventTarget();
export const shown = { layout: null, figures: null, dragging: false };

const REST = 200; // milliseconds
const drawn = new Map(); // by column: the setting that its curves are for, and how finely
// A curve that is exact, or has no blanks, stays as it is while its own parameter moves: `apart`.
let wanted = null;
let isAsking = false;
let turn = 0; // counts the changes, so that curves for an earlier setting are dropped

export function on(kind, listener) {
  feed.addEventListener(kind, ({ detail }) => listener(detail));
}

function tell(kind, detail) {
  feed.dispatchEvent(new CustomEvent(kind, { detail }));
}

// These two take a reply in, and give the function that shows it. The next request leaves first.
function takeFigures(figures, values, isRough) {
  const taken = { ...figures, values, inputs: new Map(figures.inputs) };
  taken.limits = new Map(figures.limits);
  taken.composition = new Map(figures.composition);
  shown.figures = taken;
  const isKnown = !figures.unknown.length && !figures.averaged.length;
  for (const { parameter } of figures.curves) {
    drawn.set(parameter, { values, isRough, apart: isKnown ? [parameter] : [] });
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
    const hasMoved = apartFrom(own.values, own.apart) !== apartFrom(values, own.apart);
    return isAnew || hasMoved || (own.isRough && !isRough);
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

function fail(failure) {
  wanted = "layout";
  tell("failed", failure);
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
    fail(failure);
  } finally {
    isAsking = false;
  }
}

async function refine() {
  const own = ++turn;
  const exact = async (values, column) => {
    if (own !== turn) return null;
    const reply = await ask(`/profiler/curves?${withAxes(settingQuery(values), [column])}`);
    if (own === turn && reply.edition !== shown.layout.edition) rearrange();
    return own === turn ? { ...reply.curves[0], isExact: true } : null;
  };
  const { values, unknown, averaged } = shown.figures;
  const { columns, pin } = shown.layout;
  const isOpen = ({ name }) => unknown.includes(name) || averaged.includes(name);
  await new Promise((wake) => setTimeout(wake, REST));
  for (const column of [...columns].sort((one, other) => isOpen(other) - isOpen(one))) {
    const { name } = column;
    const at = pin?.curves.findIndex(({ parameter }) => parameter === name);
    const curve = drawn.get(name).exact ?? (await exact(values, column));
    if (pin && !pin.curves[at].isExact) {
      pin.curves[at] = (await exact(state.pin, column)) ?? pin.curves[at];
    }
    if (own !== turn) return;
    drawn.set(name, { values, apart: [name], exact: curve });
    tell("refined", curve);
  }
}

on("settled", () => shown.dragging || refine().catch(fail));

function want(kind) {
  turn += 1;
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
