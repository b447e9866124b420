// Making elements. Children that are strings become text, so users' words are never markup.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null && value !== undefined && value !== false) {
      node.setAttribute(name, value === true ? "" : value);
    }
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function note(kind, text) {
  return html(
    "div",
    { class: `note ${kind}`, role: kind === "bad" && "alert" },
    html("p", {}, text),
  );
}

/** What a template wrote into <script type="application/json" id="…">. */
export function embedded(id) {
  return JSON.parse(document.getElementById(id).textContent);
}
