import { choicesFrom, SelectField } from "@/components/Field";

const LEVELS = choicesFrom({
  sure: "Sure secrets (default)",
  likely: "Likely secrets too",
  off: "Off",
});
const SETTINGS = { sure: null, likely: true, off: false };
const HINTS = {
  sure:
    "Hides private keys, well-known tokens and random-looking passwords " +
    "in results before the model sees them.",
  likely: "Also hides values that do not look random, such as a test's made-up password.",
  off: "Only the keys that Paddock holds are hidden.",
};

type Props = { setting: boolean | null; onSetting: (setting: boolean | null) => void };

export function SecretsField({ setting, onSetting }: Props) {
  const level = LEVELS.find(({ value }) => SETTINGS[value] === setting)?.value ?? "sure";
  return (
    <SelectField
      label="Mask secrets"
      hint={HINTS[level]}
      options={LEVELS}
      value={level}
      onValue={(chosen) => onSetting(SETTINGS[chosen])}
    />
  );
}
