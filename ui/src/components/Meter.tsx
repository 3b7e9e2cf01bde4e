import "./Meter.css";

type Props = { label: string; used: number; reserved?: number; limit: number; text: string };

export function Meter({ label, used, reserved = 0, limit, text }: Props) {
  const share = (amount: number) => `${limit > 0 ? Math.min(100, (amount / limit) * 100) : 0}%`;
  return (
    // biome-ignore lint/a11y/useSemanticElements: a <meter> cannot draw two amounts
    <div
      className="meter"
      role="meter"
      data-tone={used >= limit * 0.8 ? "amber" : "blue"}
      aria-label={label}
      aria-valuemin={0}
      aria-valuemax={limit}
      aria-valuenow={Math.min(used, limit)}
      aria-valuetext={text}
    >
      <span className="meter-used" style={{ width: share(used) }} />
      <span className="meter-reserved" style={{ width: share(reserved) }} />
    </div>
  );
}
