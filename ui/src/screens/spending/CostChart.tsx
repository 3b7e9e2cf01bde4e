import { BarController, BarElement, CategoryScale, Chart, LinearScale, Tooltip } from "chart.js";
import { useEffect, useRef } from "react";
import { exactMoney, money } from "@/lib/format";
import { usePaintedTheme } from "@/lib/theme";

Chart.register(BarController, BarElement, CategoryScale, LinearScale, Tooltip);

const MOST_NAME_CHARACTERS = 22;

type Props = { label: string; bars: { name: string; usd: number }[]; isUpright: boolean };

export function CostChart({ label, bars, isUpright }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const theme = usePaintedTheme();
  // biome-ignore lint/correctness/useExhaustiveDependencies: a canvas keeps its old colours
  useEffect(() => {
    const chart = canvas.current && draw(canvas.current, bars, isUpright);
    return () => chart?.destroy();
  }, [bars, isUpright, theme]);
  return <canvas ref={canvas} role="img" aria-label={label} />;
}

function draw(canvas: HTMLCanvasElement, bars: Props["bars"], isUpright: boolean) {
  const style = getComputedStyle(canvas);
  const token = (name: string) => style.getPropertyValue(name);
  const text = {
    color: token("--muted"),
    font: { family: style.fontFamily, size: 12 },
    maxRotation: 0,
  };
  const names = {
    grid: { display: false },
    border: { color: token("--line-strong") },
    ticks: {
      ...text,
      autoSkipPadding: isUpright ? 24 : 0,
      callback: (place: string | number) => ending(bars[Number(place)]?.name),
    },
  };
  const amounts = {
    grid: { color: token("--line") },
    border: { display: false },
    ticks: {
      ...text,
      maxTicksLimit: 5,
      callback: (usd: string | number) => exactMoney(Number(usd)),
    },
  };
  return new Chart(canvas, {
    type: "bar",
    data: {
      labels: bars.map(({ name }) => name),
      datasets: [
        {
          data: bars.map(({ usd }) => usd),
          backgroundColor: token("--blue"),
          borderRadius: 3,
          maxBarThickness: isUpright ? 40 : 16,
        },
      ],
    },
    options: {
      animation: false,
      maintainAspectRatio: false,
      indexAxis: isUpright ? "x" : "y",
      interaction: { mode: "index", axis: isUpright ? "x" : "y", intersect: false },
      scales: isUpright ? { x: names, y: amounts } : { x: amounts, y: names },
      plugins: {
        tooltip: { displayColors: false, callbacks: { label: ({ raw }) => money(Number(raw)) } },
      },
    },
  });
}

/** Paths and model ids differ at their ends. */
const ending = (name = "") =>
  name.length > MOST_NAME_CHARACTERS ? `…${name.slice(1 - MOST_NAME_CHARACTERS)}` : name;
