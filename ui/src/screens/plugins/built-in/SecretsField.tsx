import { SelectField } from "../../../components/Field";

const LEVELS = [
  {
    setting: null,
    name: "Sure secrets (default)",
    hint: "Hides private keys, well-known tokens and random-looking passwords in results before the model sees them.",
  },
  {
    setting: true,
    name: "Likely secrets too",
    hint: "Also hides values that do not look random, such as a test's made-up password.",
  },
  { setting: false, name: "Off", hint: "Only the keys that Paddock holds are hidden." },
];

type Props = { setting: boolean | null; onSetting: (setting: boolean | null) => void };

export function SecretsField({ setting, onSetting }: Props) {
  const level = LEVELS.find((other) => other.setting === setting);
  return (
    <SelectField
      label="Mask secrets"
      hint={level?.hint}
      value={level?.name}
      onValue={(chosen) => onSetting(LEVELS.find(({ name }) => name === chosen)?.setting ?? null)}
    >
      {LEVELS.map(({ name }) => (
        <option key={name}>{name}</option>
      ))}
    </SelectField>
  );
}
