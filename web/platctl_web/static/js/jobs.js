// A job's progress, with a button to cancel it.
import { html } from "./elements.js";
import { ask, Failure } from "./server.js";

const PAUSE = 300;

/** Shows it at the end of `place`. Gives the job's last report, or throws its Failure. */
export async function follow(address, place) {
  const task = html("p", { role: "status" }, "Starting…");
  const bar = html("progress", { "aria-label": "Progress" });
  const cancel = html("button", { type: "button", hidden: "watchOnly" in place.dataset }, "Cancel");
  const panel = html("div", { class: "progress" }, task, bar, cancel);
  cancel.addEventListener("click", async () => {
    cancel.disabled = true;
    await ask(`${address}/cancel`, {}).catch(() => {
      cancel.disabled = false;
    });
  });
  place.append(panel);
  panel.scrollIntoView({ block: "nearest" });
  try {
    for (;;) {
      const job = await ask(`${address}/progress`);
      if (job.state === "failed") throw new Failure(job.error);
      if (job.state === "done" || job.state === "cancelled") return job;
      const text = job.cancelling ? "Cancelling…" : `${job.task}…`;
      if (task.textContent !== text) task.textContent = text;
      if (job.total) Object.assign(bar, { max: job.total, value: job.done });
      else bar.removeAttribute("value");
      await new Promise((wake) => setTimeout(wake, PAUSE));
    }
  } finally {
    panel.remove();
  }
}
