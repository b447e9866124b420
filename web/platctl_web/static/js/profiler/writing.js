// Writing only what has changed, since the browser lays out anew after every write.

export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Null removes the attribute. */
export function put(element, name, value) {
  if (value === null) element.removeAttribute(name);
  else if (element.getAttribute(name) !== String(value)) element.setAttribute(name, value);
}
