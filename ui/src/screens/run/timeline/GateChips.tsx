import { memo } from "react";
import type { GateState, Gates, Step } from "@/api/generated";
import type { Tone } from "@/components/Marks";
import { isEffect } from "@/features/sandbox/tools";
import { t } from "@/lib/text";
import "./GateChips.css";

const GATES: (keyof Gates)[] = ["hooks", "plugins", "cedar", "approval", "sandbox"];
const EFFECT_GATES: typeof GATES = ["cedar", "approval"];

const NAMES: Record<keyof Gates, string> = {
  hooks: t("Hooks"),
  plugins: t("Plugins"),
  cedar: "Cedar",
  approval: t("Approval"),
  sandbox: t("Sandbox"),
};
const STATES: Record<GateState, { words: string; tone: Tone }> = {
  passed: { words: t("passed"), tone: "green" },
  waiting: { words: t("waiting"), tone: "amber" },
  refused: { words: t("refused"), tone: "red" },
  unused: { words: t("not used"), tone: "grey" },
};

function Chip({ name, state }: { name: string; state: GateState }) {
  const label = `${name}: ${STATES[state].words}`;
  return (
    <span
      className="gate"
      data-gate={state}
      data-tone={STATES[state].tone}
      role="img"
      aria-label={label}
      title={label}
    >
      {state === "refused" ? "×" : name.charAt(0)}
    </span>
  );
}

export function GateChips({ step }: { step: Step }) {
  const { gates } = step;
  if (!gates) return null;
  return (
    <span className="gates">
      {(isEffect(step) ? EFFECT_GATES : GATES).map((gate) => (
        <Chip key={gate} name={NAMES[gate]} state={gates[gate]} />
      ))}
    </span>
  );
}

export const GateLegend = memo(function GateLegend() {
  return (
    <div className="gate-legend muted">
      <span>{t("Gates: {{names}}", { names: GATES.map((gate) => NAMES[gate]).join(" · ") })}</span>
      <span className="gate-legend-states" aria-hidden>
        {(["passed", "waiting", "refused", "unused"] as const).map((state) => (
          <span key={state} className="gates">
            <Chip name={t("Approval")} state={state} /> {STATES[state].words}
          </span>
        ))}
      </span>
    </div>
  );
});
