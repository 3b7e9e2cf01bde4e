import { useCommandQuery, useTildePath } from "@/api/queries";
import { Button } from "@/components/Button";
import { Checkbox } from "@/components/Checkbox";
import { type Choice, choicesFrom, choicesOf, SelectField, TextField } from "@/components/Field";
import { ProblemNotice } from "@/components/Notice";
import { shortPath } from "@/lib/format";
import { visible } from "@/lib/hiddenCharacters";
import { t } from "@/lib/text";
import { type FilterFields, isFiltered, PERIODS, STATUSES, VERDICTS } from "./filters";
import "./FilterBar.css";

export function FilterBar({
  choices,
  onChoices,
}: {
  choices: FilterFields;
  onChoices: (choices: FilterFields) => void;
}) {
  const withTilde = useTildePath();
  const { data: known, error } = useCommandQuery("filter_choices", {});
  const change = (part: keyof FilterFields) => (value: string | boolean) =>
    onChoices({ ...choices, [part]: value || undefined });
  const folderName = (path: string) => shortPath(withTilde(path), 60);

  function select(
    label: string,
    part: Exclude<keyof FilterFields, "unattended">,
    options: Choice[],
  ) {
    const chosen = choices[part] ?? "";
    // Its last run may have been deleted, and the filter still applies.
    const isGone = chosen !== "" && !options.some(({ value }) => value === chosen);
    return (
      <SelectField
        label={label}
        options={options.map((option) => ({ ...option, label: visible(option.label) }))}
        value={chosen}
        data-chosen={chosen !== ""}
        onValue={change(part)}
      >
        <option value="">{t("Any")}</option>
        {isGone && <option value={chosen}>{visible(chosen)}</option>}
      </SelectField>
    );
  }

  return (
    <>
      <div className="history-filters">
        {select(t("Folder"), "workspace", choicesOf(known?.workspaces, folderName))}
        {select(t("Status"), "status", choicesFrom(STATUSES))}
        {select(t("Model"), "model", choicesOf(known?.models))}
        {select(t("Tool"), "tool", choicesOf(known?.tools))}
        {select(t("Verdict"), "verdict", choicesFrom(VERDICTS))}
        {select(t("Rule"), "rule", choicesOf(known?.rules))}
        {select(t("Date"), "period", choicesFrom(PERIODS))}
      </div>
      {choices.period === "between" && (
        <div className="history-days actions">
          <TextField
            label={t("From")}
            type="date"
            value={choices.firstDay ?? ""}
            onValue={change("firstDay")}
          />
          <TextField
            label={t("Until")}
            type="date"
            min={choices.firstDay}
            value={choices.lastDay ?? ""}
            onValue={change("lastDay")}
          />
        </div>
      )}
      <div className="history-unattended spread">
        <Checkbox
          label={t("Ran with nobody looking")}
          checked={choices.unattended ?? false}
          onChecked={change("unattended")}
        />
        {isFiltered(choices) && (
          <Button variant="quiet" onClick={() => onChoices({})}>
            {t("Clear filters")}
          </Button>
        )}
      </div>
      <ProblemNotice problem={error} />
    </>
  );
}
