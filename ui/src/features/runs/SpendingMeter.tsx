import { exactMoney, money } from "../../lib/format";
import "./SpendingMeter.css";

type Props = { label: string; spent: number; reserved?: number; limit: number };

export function SpendingMeter({ label, spent, reserved = 0, limit }: Props) {
  const share = (usd: number) => `${limit > 0 ? Math.min(100, (usd / limit) * 100) : 0}%`;
  const reservation = reserved > 0 ? `, ${money(reserved)} reserved` : "";
  return (
    // biome-ignore lint/a11y/useSemanticElements: a <meter> cannot draw two amounts
    <div
      className="meter"
      role="meter"
      data-tone={spent >= limit * 0.8 ? "amber" : "blue"}
      aria-label={label}
      aria-valuemin={0}
      aria-valuemax={limit}
      aria-valuenow={Math.min(spent, limit)}
      aria-valuetext={`${money(spent)} spent${reservation}, budget ${exactMoney(limit)}`}
    >
      <span className="meter-spent" style={{ width: share(spent) }} />
      <span className="meter-reserved" style={{ width: share(reserved) }} />
    </div>
  );
}
