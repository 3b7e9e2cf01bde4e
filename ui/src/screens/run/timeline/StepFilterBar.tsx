import { memo } from "react";
import type { StepKind, StepState } from "@/api/generated";
import { choicesFrom, SelectOptions } from "@/components/Field";
import type { StepFilter } from "./stepFilter";
import "./StepFilterBar.css";

const KINDS: Record<StepKind, string> = {
  model: "Model",
  tool: "Tool",
  message: "Message",
  sandbox: "Sandbox",
  note: "Note",
};
const STATES: Record<StepState, string> = {
  running: "Running",
  waiting: "Waiting",
  done: "Done",
  denied: "Denied",
  failed: "Failed",
  halted: "Halted",
};

type Props = { filter: StepFilter; onFilter: (filter: StepFilter) => void };

export const StepFilterBar = memo(function StepFilterBar({ filter, onFilter }: Props) {
  const choice = (part: "kind" | "state", names: Record<string, string>) => (
    <div className="field-row">
      <select
        className="input"
        aria-label={`Step ${part}`}
        value={filter[part]}
        onChange={(event) => onFilter({ ...filter, [part]: event.target.value })}
      >
        <option value="">Any {part}</option>
        <SelectOptions options={choicesFrom(names)} />
      </select>
    </div>
  );
  return (
    <div className="step-filter">
      <input
        className="input"
        type="search"
        aria-label="Filter steps"
        placeholder="Filter steps"
        value={filter.text}
        onChange={(event) => onFilter({ ...filter, text: event.target.value })}
      />
      {choice("kind", KINDS)}
      {choice("state", STATES)}
    </div>
  );
});
