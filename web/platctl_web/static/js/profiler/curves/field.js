// A column's head: its name, and the field in which its value is typed.

import { html } from "../../elements.js";
import { number, typedNumber } from "../../figures.js";
import { stepIn } from "../dragging.js";
import { rearrange, set, shown } from "../feed.js";
import { placeOf, valueAt } from "../scales.js";
import { state } from "../state.js";
import { put, write } from "../writing.js";

let faults = 0;

/** The value that is set, else the start's own or its likely one. */
export function currentValue(column) {
  const { figures } = shown;
  const own =
    figures && !figures.values.has(column.name) ? figures.inputs.get(column.name) : column.start;
  return state.values.get(column.name) ?? own;
}

export function step(column, steps) {
  set([column.name, valueAt(column, placeOf(column, currentValue(column)), steps)]);
}

export function remove(name) {
  state.columns = state.columns.filter((other) => other !== name);
  state.values.delete(name);
  if (state.map.includes(name)) state.map = [];
  rearrange();
}

function read({ possible, unit, levels }, typed) {
  if (!typed.trim()) return {};
  if (levels.length) return { value: typed };
  const found = typedNumber(typed);
  const [low, high] = [possible.low ?? -Infinity, possible.high ?? Infinity];
  if (found.fault || (found.value >= low && found.value <= high)) return found;
  const ends = [
    possible.low !== null && `at least ${low}`,
    possible.high !== null && `at most ${high}`,
  ];
  const allowed = [ends.filter(Boolean).join(" and "), unit].filter(Boolean).join(" ");
  return { fault: `${typed} is not possible: it is ${allowed}. Is the unit right?` };
}

const breakable = (name) => name.split(/(?<=_)/).flatMap((part) => [part, html("wbr")]);

export function head(column) {
  const { name, unit, levels } = column;
  const about = { name: `set.${name}`, "aria-label": unit ? `${name} in ${unit}` : name };
  const unknown = html("option", { value: "" }, "not known");
  const control = levels.length
    ? html(
        "select",
        about,
        unknown,
        levels.map((level) => html("option", { value: level }, level)),
      )
    : html("input", { ...about, inputmode: "decimal", autocomplete: "off" });
  const fault = html("p", {
    class: "fault",
    role: "alert",
    id: `value-fault-${++faults}`,
    hidden: true,
  });
  const button = (text, label) =>
    html("button", { type: "button", class: "icon", title: label, "aria-label": label }, text);
  const [back, close] = [button("↺", `Put ${name} back`), button("×", `Remove ${name}`)];
  close.hidden = state.columns.length === 1;
  const element = html(
    "div",
    { class: "head" },
    html("div", {}, html("h2", { title: name }, breakable(name)), close),
    html("div", {}, control, html("span", { class: "unit", title: unit }, unit ?? ""), back),
    fault,
  );

  let written = null;
  function complain(text) {
    fault.hidden = !text;
    fault.textContent = text ? `${text} The curves stay at ${written || "its likely value"}.` : "";
    control.setAttribute("aria-invalid", Boolean(text));
    control.setAttribute("aria-errormessage", fault.id);
  }

  /** What is being typed stays, unless the value has changed in another way. */
  function show(anyway = false) {
    const isSet = state.values.has(name);
    const isOpen = (kind) => !isSet && Boolean(shown.figures?.[kind].includes(name));
    const value = currentValue(column);
    const text = levels.length ? value : number(value, isSet ? 12 : 5);
    const now = isOpen("unknown") || isOpen("averaged") ? "" : text;
    const likely = levels.length ? value : number(value, 3);
    put(unknown, "hidden", now ? "" : null);
    write(unknown, isOpen("averaged") ? "several" : "not known");
    const kind = isOpen("averaged") ? "mean" : isOpen("unknown") ? "likely" : "";
    put(control, "placeholder", kind ? `${kind} ${likely}` : null);
    element.classList.toggle("changed", isSet);
    if (now === written && !anyway) return;
    written = control.value = now;
    delete control.dataset.typed;
    complain("");
  }

  function take() {
    const typed = read(column, control.value);
    if (typed.fault) return complain(typed.fault);
    set([name, typed.value]);
    show(true);
  }

  // Not on `change`, which stays silent about a text that `resume` has carried over.
  const takeTyped = () => control.isConnected && "typed" in control.dataset && take();
  control.addEventListener("input", () => {
    control.dataset.typed = "";
    if (levels.length) take();
  });
  control.addEventListener("blur", takeTyped);
  control.addEventListener("keydown", ({ key }) => key === "Enter" && takeTyped());
  control.addEventListener("keydown", ({ key }) => key === "Escape" && show(true));
  if (!levels.length) {
    const stepFromTyped = (steps) => {
      takeTyped();
      if (fault.hidden) step(column, steps);
    };
    stepIn(control, stepFromTyped, ["ArrowUp", "ArrowDown"]);
  }
  back.addEventListener("click", () => {
    set([name, undefined]);
    control.focus();
  });
  close.addEventListener("click", () => {
    remove(name);
    document.querySelector("[data-opens=parameters]").focus({ preventScroll: true });
  });
  return {
    element,
    show,

    /** Before the head is built anew: what is typed and not yet taken, for `resume`. */
    suspend() {
      if (!("typed" in control.dataset)) return null;
      delete control.dataset.typed;
      return { text: control.value, isRefused: !fault.hidden };
    },

    resume({ text, isRefused }) {
      show();
      control.value = text;
      control.dataset.typed = "";
      if (isRefused) complain(read(column, text).fault);
    },
  };
}
