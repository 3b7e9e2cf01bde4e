import type { ReactNode } from "react";
import "./Marks.css";

export type Tone = "grey" | "blue" | "green" | "amber" | "red";

export function Dot({ tone }: { tone: Tone }) {
  return <span className="dot" data-tone={tone} aria-hidden />;
}

export function Badge({ tone, children }: { tone: Tone; children: ReactNode }) {
  return (
    <span className="badge" data-tone={tone}>
      {children}
    </span>
  );
}

export function LineCounts({ added, removed }: { added: number; removed: number }) {
  return (
    <span className="line-counts">
      <span data-tone="green">+{added}</span> <span data-tone="red">−{removed}</span>
    </span>
  );
}
