// Ctrl+Enter runs the query, and the caret is back in its place when the answer has come.
const form = document.getElementById("editor");
const editor = form.elements.query;

function showRunning(isRunning) {
  document.getElementById("running").hidden = !isRunning;
  document.getElementById("idle").hidden = isRunning;
}

editor.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  sessionStorage.setItem("caret", editor.selectionStart);
  form.requestSubmit();
});
form.addEventListener("submit", () => showRunning(true));
addEventListener("pageshow", () => showRunning(false));

const caret = sessionStorage.getItem("caret");
if (caret !== null) {
  sessionStorage.removeItem("caret");
  editor.focus();
  editor.setSelectionRange(Number(caret), Number(caret));
}
