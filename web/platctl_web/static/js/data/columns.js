// The columns of an upload. What is changed must be checked again before it can be loaded.
import { embedded } from "../elements.js";

const form = document.getElementById("choices");
const fieldsOf = embedded("fields-of");
const columns = [...form.querySelectorAll("tbody[data-role]")];
const control = (column, field) => column.querySelector(`[data-field=${field}]`);
const named = () => [...form.querySelectorAll("input[name], select[name]")];

function first(each) {
  if (each.localName === "input") return each.defaultValue;
  return ([...each.options].find((option) => option.defaultSelected) ?? each.options[0]).value;
}

function noteChanges() {
  for (const each of named()) each.classList.toggle("changed", each.value !== first(each));
  const isChanged = form.querySelector(".changed:enabled") !== null;
  form.classList.toggle("is-changed", isChanged);
  form.querySelector(".check").classList.toggle("primary", isChanged);
}

function fitToRole(column) {
  const role = control(column, "role").value;
  const name = control(column, "name");
  column.dataset.role = role;
  for (const each of column.querySelectorAll("[data-field]:not([data-field=role])")) {
    each.disabled = !fieldsOf[role]?.includes(each.dataset.field);
  }
  if (role === "property") name.setAttribute("list", "results");
  else name.removeAttribute("list");
}

function suggestName(column) {
  const { role, result } = column.dataset;
  const name = control(column, "name");
  if (result && [result, name.defaultValue].includes(name.value)) {
    name.value = role === "property" ? result : name.defaultValue;
  }
}

function find(text) {
  const wanted = text.trim().toLowerCase();
  for (const column of columns) {
    const words = [column.querySelector(".header"), control(column, "role").selectedOptions[0]];
    column.hidden = !words.some((each) => each.textContent.toLowerCase().includes(wanted));
  }
  const tools = form.querySelector(".for-found");
  tools.hidden = !wanted;
  tools.firstElementChild.textContent = `${columns.filter((each) => !each.hidden).length} found`;
}

function giveToFound(choice) {
  for (const column of columns.filter((each) => !each.hidden)) {
    const own = control(column, choice.dataset.forFound);
    if (own.disabled) continue;
    own.value = choice.value;
    fitToRole(column);
    suggestName(column);
  }
  choice.value = "";
}

form.addEventListener("input", ({ target }) => {
  if (target.id === "find") find(target.value);
  noteChanges();
});
form.addEventListener("change", ({ target }) => {
  if (target.dataset.forFound && target.value) giveToFound(target);
  if (target.dataset.field === "role") {
    fitToRole(target.closest("tbody"));
    suggestName(target.closest("tbody"));
  }
  noteChanges();
});
form.addEventListener("keydown", (event) => {
  if (event.target.id === "find" && event.key === "Enter") event.preventDefault();
});
let isSent = false;
form.addEventListener("submit", () => {
  isSent = true;
});
addEventListener("beforeunload", (event) => {
  const isKept = isSent && !form.querySelector("[data-fault]");
  if (!isKept && form.classList.contains("is-changed")) event.preventDefault();
});
// What was typed during a check would be lost when its result opens.
new MutationObserver(() => {
  const isBusy = form.hasAttribute("aria-busy");
  form.querySelector("fieldset").inert = isBusy;
  if (isBusy) return;
  const faulty = form.querySelector("[aria-errormessage]");
  faulty?.closest("tbody")?.removeAttribute("hidden");
  faulty?.focus();
}).observe(form, { attributeFilter: ["aria-busy"] });

columns.forEach(fitToRole);
noteChanges();
const question = document.getElementById("question");
question?.focus({ preventScroll: true });
question?.closest("tbody")?.scrollIntoView({ block: "center" });
