// What is shown, and its address. pages/profiler/view.py reads the same arguments.
import { embedded } from "../elements.js";

export const opening = embedded("opening");
const given = opening.state;
const asked = new URLSearchParams(location.search);

export const state = {
  ...given,
  values: new Map(given.values),
  pin: given.pin && new Map(given.pin),
  lowest: new Map(given.lowest),
  highest: new Map(given.highest),
  window: new Map(given.window), // by parameter: its two edges
  least: ["50", "80", "95", "99"].includes(asked.get("least")) ? asked.get("least") : "90",
  sure: ["50", "80", "95", "99"].includes(asked.get("sure")) ? asked.get("sure") : "90",
  aim: asked.get("aim"),
  run: asked.get("run"),
  rank: opening.proposal?.rank,
};

function added(query, prefix, pairs) {
  for (const [name, value] of pairs ?? []) {
    if (value !== null && value !== undefined) query.append(prefix + name, value);
  }
  return query;
}

/** The steel, the limits and the values: all that the figures depend on. */
export function settingQuery(values = state.values) {
  const query = added(new URLSearchParams(), "", Object.entries(state.start));
  added(query, "min.", state.lowest);
  added(query, "max.", state.highest);
  return added(query, "set.", values);
}

export function withAxes(query, columns) {
  for (const { name, low, high } of columns) query.append(`axis.${name}`, `${low}:${high}`);
  return query;
}

/** A column that was removed takes its edges along. */
export function withWindow(query) {
  const kept = [...state.window].filter(([name]) => state.columns.includes(name));
  if (kept.length && state.least !== "90") query.set("least", state.least);
  return added(
    query,
    "window.",
    kept.map(([name, edges]) => [name, edges.join(":")]),
  );
}

export function viewQuery() {
  const query = withWindow(added(settingQuery(), "pin.", state.pin));
  const hasMap = state.map.length > 0;
  return added(query, "", [
    ["pinned", state.pin?.size === 0 ? 1 : null],
    ...state.columns.map((name) => ["show", name]),
    ["property", state.property],
    ["range", state.whole ? "all" : null],
    ...state.map.map((name) => ["map", name]),
    ["colour", hasMap ? state.colour : null],
    ["sure", hasMap && state.sure !== "90" ? state.sure : null],
  ]);
}

/** The view, with its search and with its tables' order. */
export function fullQuery() {
  const tables = [...new URLSearchParams(location.search)].filter(([key]) =>
    /^(differences|proposals|varied|nearest)\./.test(key),
  );
  const search = ["aim", "run", "rank"].map((key) => [key, state[key]]);
  return added(viewQuery(), "", [...search, ...tables]);
}

export function keepAddress() {
  history.replaceState(null, "", `?${fullQuery()}`);
}

/** Equal for two settings that differ at most in these parameters. */
export function apartFrom(values, names) {
  return JSON.stringify([...values].filter(([name]) => !names.includes(name)).sort());
}
