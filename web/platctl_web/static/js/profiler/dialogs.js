// Choosing the parameters, and typing limits for this view.
import { typedNumber } from "../figures.js";
import { clearFaults, showFault } from "../forms.js";
import { Failure } from "../server.js";
import { remove } from "./curves/field.js";
import { rearrange, shown } from "./feed.js";
import { state } from "./state.js";

const parameters = document.getElementById("parameters");
const limits = document.getElementById("limits");
const boxes = [...parameters.querySelectorAll("[type=checkbox]")];
const finder = parameters.querySelector("[type=search]");
const form = limits.querySelector("form");
const ENDS = { min: "lowest", max: "highest" };

function tick() {
  for (const box of boxes) {
    box.checked = state.columns.includes(box.value);
    box.disabled = box.checked && state.columns.length === 1;
  }
}

function find() {
  const plain = (text) => text.toLowerCase().replaceAll("_", " ").trim();
  const wanted = plain(finder.value);
  // A letter or two is an element, which would otherwise be found inside most other names.
  const isElement = /^[a-z]{1,2}$/.test(wanted);
  for (const { parentElement: label, value } of boxes) {
    label.hidden = !(isElement
      ? plain(value).startsWith(wanted)
      : plain(label.textContent).includes(wanted));
  }
  parameters.querySelector(".listed > p").hidden = boxes.some((box) => !box.parentElement.hidden);
}

finder.addEventListener("input", find);
finder.addEventListener("keydown", ({ key }) => {
  if (key !== "Enter" || !finder.value.trim()) return;
  const exact = boxes.find((box) => box.value.toLowerCase() === finder.value.trim().toLowerCase());
  const best = exact ?? boxes.find((box) => !box.parentElement.hidden);
  if (best && !best.checked) best.click();
  finder.select();
});
parameters.addEventListener("change", ({ target }) => {
  if (target.type !== "checkbox") return;
  if (target.checked) {
    state.columns.push(target.value);
    rearrange();
  } else remove(target.value);
  tick();
});

const fieldOf = (key, name) => [...form.elements].find((each) => each.name === `${key}.${name}`);

function typedLimits() {
  const typed = { lowest: new Map(), highest: new Map() };
  for (const { name } of shown.layout.rows) {
    for (const [key, end] of Object.entries(ENDS)) {
      const field = fieldOf(key, name);
      const { value, fault } = field.value.trim() ? typedNumber(field.value) : {};
      if (fault) throw new Failure({ message: fault, argument: field.name });
      if (value !== undefined) typed[end].set(name, value);
    }
    if (typed.lowest.get(name) > typed.highest.get(name)) {
      throw new Failure({ message: "This is below the lowest.", argument: `max.${name}` });
    }
  }
  return typed;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  clearFaults(form);
  try {
    Object.assign(state, typedLimits(), { rank: null });
  } catch (failure) {
    return showFault(form, failure);
  }
  limits.close();
  rearrange();
});
form.querySelector("[data-closes]").addEventListener("click", () => limits.close());

for (const button of document.querySelectorAll("[data-opens]")) {
  button.addEventListener("click", () => {
    finder.value = "";
    find();
    tick();
    clearFaults(form);
    for (const { name } of shown.layout.rows) {
      for (const [key, end] of Object.entries(ENDS))
        fieldOf(key, name).value = state[end].get(name) ?? "";
    }
    document.getElementById(button.dataset.opens).showModal();
  });
}
