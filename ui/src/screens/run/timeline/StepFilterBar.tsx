import { memo } from "react";
import type { StepKind, StepState } from "@/api/generated";
import { choicesFrom, SelectOptions } from "@/components/Field";
import { t } from "@/lib/text";
import type { StepFilter } from "./stepFilter";
import "./StepFilterBar.css";

const KINDS: Record<StepKind, string> = {
  model: t("Model"),
  tool: t("Tool"),
  message: t("Message"),
  sandbox: t("Sandbox"),
  note: t("Note"),
};
const STATES: Record<StepState, string> = {
  running: t("Running"),
  waiting: t("Waiting"),
  done: t("Done"),
  denied: t("Denied"),
  failed: t("Failed"),
  halted: t("Halted"),
};

type Props = { filter: StepFilter; onFilter: (filter: StepFilter) => void };

export const StepFilterBar = memo(function StepFilterBar({ filter, onFilter }: Props) {
  const choice = (part: "kind" | "state", names: Record<string, string>) => (
    <div className="field-row">
      <select
        className="input"
        aria-label={part === "kind" ? t("Step kind") : t("Step state")}
        value={filter[part]}
        onChange={(event) => onFilter({ ...filter, [part]: event.target.value })}
      >
        <option value="">{part === "kind" ? t("Any kind") : t("Any state")}</option>
        <SelectOptions options={choicesFrom(names)} />
      </select>
    </div>
  );
  return (
    <div className="step-filter">
      <input
        className="input"
        type="search"
        aria-label={t("Filter steps")}
        placeholder={t("Filter steps")}
        value={filter.text}
        onChange={(event) => onFilter({ ...filter, text: event.target.value })}
      />
      {choice("kind", KINDS)}
      {choice("state", STATES)}
    </div>
  );
});
