// Asking the server. Whatever goes wrong becomes a Failure with a message to show.

export class Failure extends Error {
  constructor({ message, code, argument, candidates }) {
    super(message);
    Object.assign(this, { code, argument, candidates });
  }
}

async function answered(address, options) {
  let response;
  try {
    response = await fetch(address, options);
  } catch (error) {
    if (error.name === "AbortError") throw error;
    const message = "The server does not answer. Check that platctl serve runs, and try again.";
    throw new Failure({ message, code: "unreachable" });
  }
  if (response.ok) return response;
  const unexplained = { message: `The server answered ${response.status} ${response.statusText}.` };
  throw new Failure(await response.json().catch(() => unexplained));
}

/** Without a body it is a GET. A body is a FormData, or anything that JSON can hold. */
export async function ask(address, body, signal) {
  const options = { signal };
  if (body instanceof FormData) Object.assign(options, { method: "POST", body });
  else if (body !== undefined) {
    const headers = { "Content-Type": "application/json" };
    Object.assign(options, { method: "POST", headers, body: JSON.stringify(body) });
  }
  return (await answered(address, options)).json();
}

/** A page or a fragment of one, parsed. */
export async function markup(address, signal) {
  const template = document.createElement("template");
  template.innerHTML = await (await answered(address, { signal })).text();
  return template.content;
}

/** Open an address, and say there what was done. */
export function go(address, notice) {
  if (notice) sessionStorage.setItem("notice", notice);
  const target = new URL(address, location.href);
  const isHere = target.pathname === location.pathname && target.search === location.search;
  if (isHere) location.reload();
  else location.assign(target);
}
