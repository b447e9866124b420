// Asks why a lab result is excluded, or taken back.
import { clearFaults } from "../forms.js";

const dialog = document.getElementById("decision");

document.addEventListener("click", ({ target }) => {
  if (target.closest("#decision [data-close]")) dialog.close();
  const button = target.closest("button[data-sample]");
  if (!button) return;
  const { sample, property, about, undo } = button.dataset;
  const fields = dialog.querySelector("form").elements;
  if (fields.sample_id.value !== sample) fields.reason.value = "";
  fields.sample_id.value = sample;
  fields.property.value = property;
  fields.undo.value = undo === undefined ? "" : "yes";
  dialog.querySelector("h2").textContent = `${button.textContent} ${about}`;
  clearFaults(dialog);
  dialog.showModal();
});
