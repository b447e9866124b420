// A file is sent as soon as it is chosen, or dropped anywhere on the page.
import { html } from "../elements.js";
import { clearFaults, pursue, showFault } from "../forms.js";
import { ask, Failure } from "../server.js";

const MB = 2 ** 20;
const form = document.querySelector("form.upload");

async function send(files) {
  if (!files.length || form.hasAttribute("aria-busy")) return;
  const [file] = files;
  const waiting = html("p", { class: "waiting", role: "status" }, `Sending ${file.name}…`);
  clearFaults(form);
  form.setAttribute("aria-busy", "true");
  form.append(waiting);
  try {
    if (files.length > 1) throw new Failure({ message: "Give one file at a time." });
    // The server would hang up in mid-upload, and the browser would never see why.
    if (file.size > form.dataset.mostMb * MB) {
      const size = `${Math.ceil(file.size / MB)} MB, and the limit is ${form.dataset.mostMb} MB`;
      throw new Failure({ message: `${file.name} has ${size}. Export it in parts.` });
    }
    const body = new FormData();
    body.append("file", file);
    const answer = await ask(form.getAttribute("action"), body);
    waiting.remove();
    await pursue(answer, form);
  } catch (failure) {
    showFault(form, failure);
  } finally {
    waiting.remove();
    form.removeAttribute("aria-busy");
    form.reset();
  }
}

if (form) {
  form.addEventListener("change", ({ target }) => send([...target.files]));
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    form.classList.add("over");
  });
  document.addEventListener("dragleave", () => form.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    form.classList.remove("over");
    send([...event.dataTransfer.files]);
  });
}
