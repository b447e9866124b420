"""How soon the profiler repaints during a drag, in a real Chromium.

    python -m benchmarks.workbench.drag [STORE]

STORE has a model, and is copied; without it, the demo's is made. A mouse crosses each column and
comes back, with an event in about every frame. Each event that changes the value is timed from the
browser's own stamp to the end of the first frame that draws the curves for it or for a later one.
That includes the wait for an earlier request, and the server.
"""

import sys
import time
from types import SimpleNamespace

import numpy as np

import platctl
from benchmarks.workbench.served_demo import served_demo
from fixtures.browser import running_chromium
from fixtures.workbench import Screen

TARGET_MS, STEPS, FRAME = 60, 40, 1 / 60
WATCH = """
const done = arguments[0];
const names = ["feed", "state", "dragging"];
const scripts = names.map((name) => import(`/static/js/profiler/${name}.js`));
Promise.all(scripts).then(([{ on }, { state }, { MOVED }]) => {
  const key = (values) => JSON.stringify([...values]);
  let [waiting, last] = [[], key(state.values)];
  window.delays = [];
  addEventListener(MOVED, ({ timeStamp }) => {
    if (key(state.values) !== last) waiting.push({ timeStamp, key: (last = key(state.values)) });
  });
  on("figures", ({ values }) => {
    const answered = waiting.splice(0, waiting.findIndex((each) => each.key === key(values)) + 1);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => delays.push(...answered.map((e) => performance.now() - e.timeStamp));
    requestAnimationFrame(() => port2.postMessage(null));  // it arrives once the frame is painted
  });
  done();
});
"""


def drag(screen, plot):
    def mouse(kind, share):
        place = {"x": box["x"] + share * box["width"], "y": box["y"] + box["height"] / 2}
        event = {"type": kind, "button": "left", "buttons": 1, "clickCount": 1}
        screen.driver.execute_cdp_cmd("Input.dispatchMouseEvent", event | place)

    box, way = plot.rect, np.linspace(0.15, 0.85, STEPS).tolist()
    mouse("mousePressed", way[0])
    for share in way[1:] + way[::-1][1 : STEPS // 2]:
        due = time.perf_counter() + FRAME
        mouse("mouseMoved", share)
        time.sleep(max(due - time.perf_counter(), 0))
    mouse("mouseReleased", share)
    screen.settle()


def main():
    with (
        served_demo(sys.argv[1] if sys.argv[1:] else None) as demo,
        running_chromium(watched=False) as driver,
    ):
        token = platctl.add_token(demo.store, "benchmark", "read")
        server = SimpleNamespace(origin=f"http://127.0.0.1:{demo.port}", token=token)
        screen = Screen(driver, server).open("/profiler")
        driver.execute_async_script(WATCH)
        rows, plots = len(screen.all(".row")), screen.all(".plot")
        for plot in plots:
            drag(screen, plot)
        delays = driver.execute_script("return delays")
    median, slow = np.percentile(delays, [50, 95])
    print(f"{len(delays)} moves over {rows} rows and {len(plots)} columns")
    print(f"repaint: median {median:.0f} ms, 95th percentile {slow:.0f} ms (target: {TARGET_MS})")


if __name__ == "__main__":
    main()
