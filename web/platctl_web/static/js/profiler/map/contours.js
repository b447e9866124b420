// Regions and contour lines of an even grid, as paths. Its first row is at the bottom.

const point = ([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`;

/** Where `grid` is at least `level`: the `area`, its `edge`, and the `points` along that. */
export function region(grid, level, width, height) {
  const [ups, acrosses] = [grid.length - 1, grid[0].length - 1];
  const found = { area: "", edge: "", points: [] };
  const corner = (across, up) => [
    (width * across) / acrosses,
    height * (1 - up / ups),
    Number(grid[up][across]) - level,
  ];
  for (let up = 0; up < ups; up++) {
    for (let across = 0; across < acrosses; across++) {
      const corners = [
        corner(across, up),
        corner(across + 1, up),
        corner(across + 1, up + 1),
        corner(across, up + 1),
      ];
      const outline = [];
      corners.forEach((from, n) => {
        const to = corners[(n + 1) % 4];
        if (from[2] >= 0) outline.push(from);
        if (from[2] >= 0 === to[2] >= 0) return;
        const way = from[2] / (from[2] - to[2]);
        const crossing = [0, 1].map((axis) => from[axis] + way * (to[axis] - from[axis]));
        outline.push(Object.assign(crossing, { leaves: from[2] >= 0 }));
      });
      if (outline.length) found.area += `M${outline.map(point).join("L")}Z`;
      outline.forEach((each, n) => {
        if (!each.leaves) return;
        found.edge += `M${point(each)}L${point(outline[(n + 1) % outline.length])}`;
        found.points.push(each);
      });
    }
  }
  return found;
}
