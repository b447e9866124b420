// A form with method="post" is sent in the background, so a refusal loses nothing that was typed.
// shell/forms.py makes the answers.
import { html, note } from "./elements.js";
import { follow } from "./jobs.js";
import { ask, Failure, go } from "./server.js";

let faults = 0;

export function clearFaults(place) {
  for (const old of place.querySelectorAll("[data-fault]")) old.remove();
  for (const control of place.querySelectorAll("[aria-invalid]")) {
    control.removeAttribute("aria-invalid");
    control.removeAttribute("aria-errormessage");
  }
}

/** Beside the control that bears the name of the argument at fault, else at the end. */
export function showFault(place, failure) {
  if (!(failure instanceof Failure)) throw failure;
  const controls = [...place.querySelectorAll("[name]:not([type=hidden])")];
  const control = controls.find((each) => each.name === failure.argument);
  const id = `fault-${++faults}`;
  const fault = control
    ? html("p", { class: "fault", role: "alert", id }, failure.message)
    : note("bad", failure.message);
  fault.dataset.fault = "";
  if (control) {
    (control.closest(".field, td, fieldset") ?? control.parentElement).append(fault);
    control.setAttribute("aria-invalid", "true");
    control.setAttribute("aria-errormessage", id);
    control.closest("details")?.setAttribute("open", "");
    control.focus();
  } else place.append(fault);
  fault.scrollIntoView({ block: "nearest" });
}

/** Go where an answer leads, after its job if it has one. */
export async function pursue(answer, place) {
  const last = answer.job ? await follow(answer.job, place) : answer;
  if (last.go) return go(last.go, last.notice);
  const cancelled = note("plain", "Cancelled. Nothing was half stored.");
  cancelled.dataset.fault = "";
  place.append(cancelled);
}

function confirmed(question, action) {
  const yes = html("button", { class: "primary", value: "yes" }, action);
  const buttons = html(
    "form",
    { method: "dialog", class: "actions" },
    html("button", {}, "Cancel"),
    yes,
  );
  const dialog = html("dialog", { "aria-label": action }, html("p", {}, question), buttons);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}

async function send(form, button) {
  const question = button?.dataset.confirm;
  if (question && !(await confirmed(question, button.textContent.trim()))) return;
  const typed = new FormData(form, button);
  const buttons = [...form.querySelectorAll("button:enabled")];
  clearFaults(form);
  form.setAttribute("aria-busy", "true");
  for (const each of buttons) each.disabled = true;
  try {
    const action = button?.getAttribute("formaction") ?? form.getAttribute("action");
    await pursue(await ask(action, typed), form);
  } catch (failure) {
    showFault(form, failure);
  } finally {
    form.removeAttribute("aria-busy");
    for (const each of buttons) each.disabled = false;
  }
}

export function sendForms() {
  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
    event.preventDefault();
    if (!form.hasAttribute("aria-busy")) send(form, event.submitter);
  });
  document.addEventListener("change", ({ target }) => {
    target.closest("form[data-at-once]")?.requestSubmit();
  });
}
