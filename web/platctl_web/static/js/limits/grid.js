// Editing the grid: marking what has changed, adding and removing rows, and moving as in a sheet.
import { html } from "../elements.js";
import { typedNumber } from "../figures.js";
import { showRanges } from "./ranges.js";

const form = document.getElementById("entries");
const cellsOf = (place) => [...place.querySelectorAll(".grid input:not([type=hidden])")];
const isChanged = (cell) => cell.value.trim() !== cell.defaultValue;
const firstNumber = (row) => row.querySelector("[data-number]") ?? cellsOf(row)[0];
let added = 0;
let isLeaving = false;

function mark() {
  const cells = cellsOf(form);
  for (const cell of cells) cell.classList.toggle("changed", isChanged(cell));
  const count = cells.filter(isChanged).length;
  document.getElementById("unsaved").textContent = count
    ? `${count} changed ${count === 1 ? "cell is" : "cells are"} not saved yet`
    : "";
  form.querySelector("[data-discard]").hidden = !count;
  for (const button of form.querySelectorAll("[data-clear]")) {
    button.hidden = !cellsOf(button.closest("tr")).some((cell) => cell.value);
  }
}

function check(cell) {
  cell.parentElement.querySelector("[data-fault]")?.remove();
  cell.removeAttribute("aria-errormessage");
  const { fault } = "number" in cell.dataset && cell.value.trim() ? typedNumber(cell.value) : {};
  cell.ariaInvalid = fault ? "true" : null;
  if (fault) cell.after(html("p", { class: "fault", role: "alert", "data-fault": true }, fault));
  return !fault;
}

function addRow(grid) {
  const choice = grid.querySelector("select");
  const { value: name, dataset } = choice.selectedOptions[0];
  if (!name) return choice.focus();
  let row = [...grid.querySelectorAll("tbody tr")].find(
    (each) => each.querySelector("[data-name]").textContent === name,
  );
  if (!row) {
    row = grid.querySelector("template").content.firstElementChild.cloneNode(true);
    added += 1;
    for (const input of row.querySelectorAll("input")) input.name += `added${added}`;
    for (const each of row.querySelectorAll("[data-label]")) {
      each.ariaLabel = `${each.dataset.label} ${name}`;
    }
    row.querySelector("[type=hidden]").value = JSON.stringify([grid.dataset.grid, null, name]);
    row.querySelector("[data-name]").textContent = name;
    if (dataset.unit) row.querySelector("[data-unit]").textContent = dataset.unit;
    grid.querySelector("tbody").append(row);
  }
  choice.value = "";
  firstNumber(row).focus();
}

/** A further row for the same limit. */
function addBand(row) {
  const name = row.querySelector("[data-name]").textContent;
  const further = row.cloneNode(true);
  added += 1;
  for (const each of further.querySelectorAll("[data-fault], [name^='was.']")) each.remove();
  for (const input of further.querySelectorAll("input")) {
    input.name = `${input.name.split(".")[0]}.added${added}`;
  }
  for (const cell of further.querySelectorAll("input[data-label]")) {
    cell.defaultValue = "";
    cell.value = "";
    check(cell);
  }
  for (const each of further.querySelectorAll("[data-label]")) {
    each.ariaLabel = `${each.dataset.label} ${name}, new band ${added}`;
  }
  further.className = "further";
  row.after(further);
  for (const each of [row, further])
    each.querySelector(".band input").placeholder = "all other steel";
  further.querySelector(".band input").focus();
}

/** Up and down, within a column. */
function move(event) {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const { target } = event;
  if (!step || !target.matches(".grid input")) return;
  const field = (cell) => cell.name.split(".")[0];
  const column = cellsOf(form).filter((c) => field(c) === field(target) && c.checkVisibility());
  event.preventDefault();
  const next = column[column.indexOf(target) + step];
  next?.focus();
  next?.select();
}

function press({ target }) {
  if (target.matches("[data-discard]")) {
    form.reset();
    return location.reload();
  }
  if (target.matches("[data-add]")) addRow(target.closest("[data-grid]"));
  else if (target.matches("[data-band]")) addBand(target.closest("tr"));
  else if (target.matches("[data-clear]")) {
    const cells = cellsOf(target.closest("tr"));
    for (const cell of cells) cell.value = "";
    cells.forEach(check);
    firstNumber(target.closest("tr")).focus();
  } else return;
  form.dispatchEvent(new Event("input"));
}

if (form?.dataset.ranges) showRanges(form);
if (form?.querySelector(".saving")) {
  form.addEventListener("input", () => {
    isLeaving = false;
    mark();
  });
  form.addEventListener("change", ({ target }) => target.matches(".grid input") && check(target));
  form.addEventListener("click", press);
  form.addEventListener("keydown", move);
  form.addEventListener("submit", (event) => {
    const [faulty] = cellsOf(form).filter((cell) => !check(cell));
    if (!faulty) return;
    event.preventDefault();
    faulty.closest("details")?.setAttribute("open", "");
    faulty.focus();
  });
  document.addEventListener("submit", ({ target }) => {
    isLeaving = target.getAttribute("method") === "post";
  });
  addEventListener("beforeunload", (event) => {
    const isSaved = isLeaving && !form.querySelector("[data-fault]");
    if (!isSaved && cellsOf(form).some(isChanged)) event.preventDefault();
  });
  mark();
}
