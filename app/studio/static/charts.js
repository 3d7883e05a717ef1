// Shares with their intervals, and trends. The server works out the geometry.
import { element } from "./dom.js";
import { svg } from "./ui.js";
import { number } from "./words.js";

// A share as a bar, and its interval as a whisker.
export function shareBar({ share, interval }, top) {
  const [low, high] = interval.map(end => `${Math.min(100 * end / top, 100)}%`);
  return svg("svg", { class: "share", height: 14, "aria-hidden": true },
    svg("rect", { class: "track", width: "100%", height: 14, rx: 3 }),
    svg("rect", { width: `${100 * share / top}%`, height: 14, rx: 3 }),
    svg("line", { x1: low, x2: high, y1: 7, y2: 7 }),
    [low, high].map(x => svg("line", { x1: x, x2: x, y1: 3, y2: 11 })));
}

// The points lead to their rows. By keyboard, the table under the charts does.
export function trendChart(project, summary, chart, title) {
  const points = list => list.map(pair => pair.join(",")).join(" ");
  const dot = (point, run) => {
    const period = summary.trend[point.period];
    const count = chart.topic === null ? Math.round(period.share * period.texts) : period.topics[chart.topic];
    const place = { cx: `${point.x}%`, cy: `${point.y}%` };
    const href = project.href("rows", { ...period.rows, topic: chart.topic, mark: "complaint" });
    return svg("a", { href, tabindex: -1 }, svg("title", {}, `${period.name}: ${number(count)} / ${number(period.texts)}`),
      svg("circle", { ...place, r: 9, class: "target" }), svg("circle", { ...place, r: run.length < 25 ? 3 : 2 }));
  };
  const plot = svg("svg", { class: "chart", role: "img", "aria-label": title },
    chart.y_ticks.map(([y, label]) => [
      svg("line", { x2: "100%", y1: `${y}%`, y2: `${y}%` }),
      svg("text", { x: -6, y: `${y}%`, dy: 4, "text-anchor": "end" }, label),
    ]),
    chart.x_ticks.map(([x, label]) => [
      svg("line", { x1: `${x}%`, x2: `${x}%`, y2: "100%" }),
      svg("text", { x: `${x}%`, y: "100%", dy: 16, "text-anchor": "middle" }, label),
    ]),
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, chart.runs.map(run => [
      svg("polygon", { points: points([...run.map(p => [p.x, p.high]), ...run.map(p => [p.x, p.low]).reverse()]) }),
      svg("polyline", { points: points(run.map(p => [p.x, p.y])) }),
    ])),
    chart.levels.map(([start, end, y, kind]) =>
      svg("line", { class: `level ${kind === "fall" ? "positive" : "negative"}`, x1: `${start}%`, x2: `${end}%`, y1: `${y}%`, y2: `${y}%` })),
    chart.runs.map(run => run.map(point => dot(point, run))));
  return element("figure", chart.topic === null ? "overall" : "", element("figcaption", "", title), element("div", "plot-area", plot));
}
