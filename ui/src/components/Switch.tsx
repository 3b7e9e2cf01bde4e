import { t } from "@/lib/text";

import "./Switch.css";

export function Switch({
  label,
  isOn,
  onSwitch,
}: {
  label: string;
  isOn: boolean;
  onSwitch: (isOn: boolean) => void;
}) {
  return (
    <button
      type="button"
      className="switch row"
      role="switch"
      aria-label={label}
      aria-checked={isOn}
      onClick={() => onSwitch(!isOn)}
    >
      <span className="switch-track" />
      <span className="switch-state small" aria-hidden>
        {isOn ? t("On") : t("Off")}
      </span>
    </button>
  );
}
