// The training form: each choice counts the samples that the other choices leave to it.
import { embedded } from "../elements.js";

const form = document.getElementById("training");
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function samplesWith(steels, changes) {
  const wanted = { ...Object.fromEntries(new FormData(form)), ...changes };
  const fits = (steel) =>
    (!wanted.dimension || steel.dimension === Number(wanted.dimension)) &&
    ["condition", "grade"].every((key) => !wanted[key] || steel[key] === wanted[key]);
  return steels.filter(fits).reduce((sum, steel) => sum + steel.samples, 0);
}

function update(steels) {
  const count = (changes) => counted(samplesWith(steels, changes), "sample");
  for (const { name, value, parentElement } of form.querySelectorAll("[type=radio]")) {
    parentElement.querySelector("[data-count]").textContent = count({ [name]: value });
  }
  for (const option of form.elements.grade?.options ?? []) {
    option.text = `${option.value || "All grades"} (${count({ grade: option.value })})`;
  }
  const isDated = form.elements.since?.value || form.elements.until?.value;
  document.getElementById("chosen").textContent =
    `on ${isDated ? "the period’s part of " : ""}${count({})}, less any faulty ones`;
  for (const field of form.querySelectorAll("[data-recipe]")) {
    field.hidden = field.dataset.recipe !== form.elements.recipe.value;
  }
  form.elements.parameters.disabled = form.elements.only_kept.checked;
  for (const list of form.querySelectorAll("[data-list]")) {
    const names = [...list.querySelectorAll(":checked")].map((box) => box.value);
    list.querySelector("[data-ticked]").textContent = names.length
      ? `Ticked: ${names.join(", ")}`
      : "";
  }
}

if (form) {
  const steels = embedded("steels");
  form.addEventListener("change", () => update(steels));
  addEventListener("pageshow", () => update(steels));
  update(steels);
  for (const list of form.querySelectorAll("[data-list]")) {
    const search = list.querySelector("[type=search]");
    search.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
    search.addEventListener("input", () => {
      for (const label of list.querySelectorAll("label")) {
        label.hidden = !label.textContent.toLowerCase().includes(search.value.trim().toLowerCase());
      }
    });
  }
}
