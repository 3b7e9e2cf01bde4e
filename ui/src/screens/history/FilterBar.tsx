import { useCommandQuery, useTildePath } from "../../api/queries";
import { Button } from "../../components/Button";
import { Checkbox } from "../../components/Checkbox";
import { SelectField, TextField } from "../../components/Field";
import { ProblemNotice } from "../../components/Notice";
import { shortPath } from "../../lib/format";
import { visible } from "../../lib/hiddenCharacters";
import { type Choices, isFiltered, PERIODS, STATUSES, VERDICTS } from "./filters";
import "./FilterBar.css";

export function FilterBar({
  choices,
  onChoices,
}: {
  choices: Choices;
  onChoices: (choices: Choices) => void;
}) {
  const withTilde = useTildePath();
  const { data: known, error } = useCommandQuery("filter_choices", {});
  const change = (part: keyof Choices) => (value: string | boolean) =>
    onChoices({ ...choices, [part]: value || undefined });
  const named = (values: string[] = [], name = (value: string) => value) =>
    values.map((value): [string, string] => [value, name(value)]);

  function select(
    label: string,
    part: Exclude<keyof Choices, "unattended">,
    options: [string, string][],
  ) {
    const chosen = choices[part] ?? "";
    // Its last run may have been deleted, and the filter still applies.
    const isGone = chosen !== "" && !options.some(([value]) => value === chosen);
    return (
      <SelectField label={label} value={chosen} data-chosen={chosen !== ""} onValue={change(part)}>
        <option value="">Any</option>
        {isGone && <option value={chosen}>{visible(chosen)}</option>}
        {options.map(([value, name]) => (
          <option key={value} value={value}>
            {visible(name)}
          </option>
        ))}
      </SelectField>
    );
  }

  return (
    <>
      <div className="history-filters">
        {select(
          "Folder",
          "workspace",
          named(known?.workspaces, (path) => shortPath(withTilde(path), 60)),
        )}
        {select("Status", "status", Object.entries(STATUSES))}
        {select("Model", "model", named(known?.models))}
        {select("Tool", "tool", named(known?.tools))}
        {select("Verdict", "verdict", Object.entries(VERDICTS))}
        {select("Rule", "rule", named(known?.rules))}
        {select("Date", "period", Object.entries(PERIODS))}
      </div>
      {choices.period === "between" && (
        <div className="history-days actions">
          <TextField
            label="From"
            type="date"
            value={choices.firstDay ?? ""}
            onValue={change("firstDay")}
          />
          <TextField
            label="Until"
            type="date"
            min={choices.firstDay}
            value={choices.lastDay ?? ""}
            onValue={change("lastDay")}
          />
        </div>
      )}
      <div className="history-unattended spread">
        <Checkbox
          label="Ran with nobody looking"
          checked={choices.unattended ?? false}
          onChecked={change("unattended")}
        />
        {isFiltered(choices) && (
          <Button variant="quiet" onClick={() => onChoices({})}>
            Clear filters
          </Button>
        )}
      </div>
      <ProblemNotice problem={error} />
    </>
  );
}
