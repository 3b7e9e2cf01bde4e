import { Check, CircleDashed, X } from "lucide-react";
import type { PluginStage, PluginStatus } from "@/api/generated";
import { choicesFrom } from "@/components/Field";
import { t } from "@/lib/text";
import "./Lifecycle.css";

const STAGES = choicesFrom<PluginStage>({
  discovered: t("Discovered"),
  hooks_registered: t("Hooks registered"),
  tools_registered: t("Tools registered"),
  initialised: t("Initialised"),
  ready: t("Ready"),
});
const MARKS = {
  done: { Icon: Check, tone: "green", words: t("done") },
  failed: { Icon: X, tone: "red", words: t("failed") },
  ahead: { Icon: CircleDashed, tone: "grey", words: t("not reached") },
};

const placeOf = (wanted: PluginStage) => STAGES.findIndex(({ value }) => value === wanted);

export function Lifecycle({ plugin }: { plugin: PluginStatus }) {
  const reached = placeOf(plugin.stage);
  // A server has no hooks, and names its tools only once it has started.
  const next = Math.max(reached + 1, plugin.kind === "mcp" ? placeOf("initialised") : 0);
  const stateAt = (place: number) => {
    if (place <= reached) return "done";
    return place === next && plugin.problem ? "failed" : "ahead";
  };
  return (
    <>
      <ol className="lifecycle plain-list small" aria-label={t("Lifecycle")}>
        {STAGES.map(({ value, label }, place) => {
          const state = stateAt(place);
          const { Icon, tone, words } = MARKS[state];
          return (
            <li key={value} data-state={state} data-tone={tone}>
              <Icon size={13} strokeWidth={2.6} role="img" aria-label={words} />
              {label}
              {state === "failed" && t(": failed")}
            </li>
          );
        })}
      </ol>
      {plugin.stage !== "ready" && !plugin.problem && (
        <p className="small muted">
          {plugin.enabled
            ? t("Not started yet. It starts with a run.")
            : t("Switched off, so no run starts it.")}
        </p>
      )}
    </>
  );
}
