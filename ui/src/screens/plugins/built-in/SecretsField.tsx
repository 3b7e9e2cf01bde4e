import { choicesFrom, SelectField } from "@/components/Field";
import { t } from "@/lib/text";

const LEVELS = choicesFrom({
  sure: t("Sure secrets (default)"),
  likely: t("Likely secrets too"),
  off: t("Off"),
});
const SETTINGS = { sure: null, likely: true, off: false };
const HINTS = {
  sure: t(
    "Hides private keys, well-known tokens and random-looking passwords in results before the model sees them.",
  ),
  likely: t("Also hides values that do not look random, such as a test's made-up password."),
  off: t("Only the keys that Paddock holds are hidden."),
};

type Props = { setting: boolean | null; onSetting: (setting: boolean | null) => void };

export function SecretsField({ setting, onSetting }: Props) {
  const level = LEVELS.find(({ value }) => SETTINGS[value] === setting)?.value ?? "sure";
  return (
    <SelectField
      label={t("Mask secrets")}
      hint={HINTS[level]}
      options={LEVELS}
      value={level}
      onValue={(chosen) => onSetting(SETTINGS[chosen])}
    />
  );
}
