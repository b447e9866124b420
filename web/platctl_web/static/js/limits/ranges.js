// The plant's data beside each limit, as figures and as a strip that follows what is typed.
import { html, svg } from "../elements.js";
import { number, typedNumber } from "../figures.js";
import { ask } from "../server.js";

const WIDTH = 110;
const MARGIN = 4;

function endOf(row, name) {
  const cell = row.querySelector(`.${name} :is(input, [data-value])`);
  return typedNumber(cell.value ?? cell.textContent).value;
}

/** The data as a bar, and each limit as a bracket that opens towards what it allows. */
function strip({ low, high }, least, most) {
  const all = [low, high, least, most].filter(Number.isFinite);
  const [from, to] = [Math.min(...all), Math.max(...all)];
  const at = (value) =>
    MARGIN + (WIDTH - 2 * MARGIN) * (to > from ? (value - from) / (to - from) : 0.5);
  const bracket = (value, side) =>
    Number.isFinite(value) && svg("path", { d: `M${at(value) + side} 2h${-side}v14h${side}` });
  return svg(
    "svg",
    { width: WIDTH, height: 18, "aria-hidden": "true" },
    svg("line", { x2: WIDTH, y1: 9, y2: 9 }),
    svg("rect", { x: at(low) - 1, y: 5, width: at(high) - at(low) + 2, height: 8, rx: 2 }),
    bracket(least, 4),
    bracket(most, -4),
  );
}

function draw(form, ranges) {
  for (const cell of form.querySelectorAll("td.usual")) {
    const row = cell.parentElement;
    const entry = JSON.parse(row.querySelector("[type=hidden]").value);
    const range = ranges.get(JSON.stringify(entry));
    if (!range) {
      cell.replaceChildren(html("span", { class: "quiet" }, "No values"));
      continue;
    }
    const [least, most] = [endOf(row, "minimum"), endOf(row, "maximum")];
    const doubt =
      least > most
        ? "The minimum is above the maximum"
        : (least > range.high || most < range.low) && "Data miss it. Is the unit right?";
    const hasBands = row.matches(".further") || row.nextElementSibling?.matches(".further");
    const text = `${number(range.low, 3)} to ${number(range.high, 3)}${hasBands ? ", all bands" : ""}`;
    cell.replaceChildren(
      html(
        "div",
        {},
        strip(range, least, most),
        html("span", { title: `Of ${range.samples} samples` }, text),
        doubt && html("span", { class: "tag care" }, doubt),
      ),
    );
  }
}

export async function showRanges(form) {
  const headers = [...form.querySelectorAll("th.usual")];
  for (const header of headers) header.ariaBusy = "true";
  try {
    const found = await ask(form.dataset.ranges);
    const ranges = new Map(
      found.ranges.map((each) => [JSON.stringify([each.kind, each.condition, each.name]), each]),
    );
    if (!found.own) for (const header of headers) header.append(", of all grades");
    form.addEventListener("input", () => draw(form, ranges));
    draw(form, ranges);
  } catch (failure) {
    for (const header of headers) header.textContent = failure.message;
  }
  for (const header of headers) header.ariaBusy = null;
}
