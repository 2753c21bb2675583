// One figure over commits.

import {
  CategoryScale,
  Chart,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
} from "chart.js";
import { h, inert } from "./dom";
import { colour } from "./theme";

Chart.register(CategoryScale, LinearScale, LineController, LineElement, PointElement, Tooltip);

export interface Dot {
  label: string;
  value: number | null;
  /** Set for a step that is worth a look. Each mark has a shape of its own as well as a colour. */
  mark?: "loss" | "gain";
  notes: string[];
  address: string;
}

const longestLabel = 14;

export function lineChart(
  title: string,
  dots: Dot[],
  format: (value: number) => string,
  kind: "count" | "time",
  left: AbortSignal,
): HTMLElement {
  const canvas = h("canvas", {
    role: "img",
    "aria-label": `${title} over commits. The table below has the figures.`,
  });
  const frame = h("div", { class: "chart" }, canvas);
  const colours = dots.map(({ mark }) => colour(mark ?? "accent"));
  const ticks = { color: colour("muted") };
  const chart = new Chart(canvas, {
    type: "line",
    data: {
      labels: dots.map(({ label }) => inert(label).slice(0, longestLabel)),
      datasets: [
        {
          data: dots.map(({ value }) => value),
          borderColor: colour("accent"),
          borderWidth: 1.5,
          pointBackgroundColor: colours,
          pointBorderColor: colours,
          pointStyle: dots.map(({ mark }) =>
            mark === "loss" ? "triangle" : mark ? "rectRot" : "circle",
          ),
          pointRadius: dots.map(({ mark }) => (mark ? 6 : dots.length > 150 ? 0 : 2.5)),
          pointHoverRadius: 7,
        },
      ],
    },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "nearest", axis: "x", intersect: false },
      scales: {
        x: {
          offset: true,
          grid: { display: false },
          ticks: { ...ticks, maxRotation: 0, autoSkipPadding: 24 },
        },
        y: {
          grace: "10%",
          // A closer look at times would show only their noise.
          beginAtZero: kind === "time",
          grid: { color: colour("line"), drawBorder: false },
          ticks: {
            ...ticks,
            maxTicksLimit: 6,
            precision: kind === "count" ? 0 : undefined,
            callback: (value) => format(Number(value)),
          },
        },
      },
      plugins: {
        tooltip: {
          displayColors: false,
          callbacks: {
            title: ([item]) => inert(dots[item?.dataIndex ?? 0]?.label ?? ""),
            label: (item) => [format(item.parsed.y), ...(dots[item.dataIndex]?.notes ?? [])],
          },
        },
      },
      onClick: (_, [element]) => {
        const dot = element && dots[element.index];
        if (dot) location.hash = dot.address;
      },
    },
  });
  // The old view stays on the screen until the next has loaded, and Chart.js must finish its event.
  left.addEventListener("abort", () => setTimeout(() => chart.destroy(), 5000));
  return frame;
}
