import type { Price, PriceDraft } from "@/api/generated";
import { FieldRow, MoneyField } from "@/components/Field";
import { t } from "@/lib/text";
import { hasPrice } from "./modelFields";

const PARTS = [
  { part: "input", label: t("Input price"), isEssential: true },
  { part: "output", label: t("Output price"), isEssential: true },
  { part: "cache_read", label: t("Cache read price"), isEssential: false },
  { part: "cache_write", label: t("Cache write price"), isEssential: false },
] as const;

type Props = { price: PriceDraft; bundled: Price | null; onPrice: (price: PriceDraft) => void };

export function PriceFields({ price, bundled, onPrice }: Props) {
  const isOwn = hasPrice(price);
  return (
    <div className="stack-tight">
      <FieldRow>
        {PARTS.map(({ part, label, isEssential }) => (
          <MoneyField
            key={part}
            label={label}
            required={isEssential && isOwn}
            placeholder={isOwn ? undefined : bundled?.[part]?.toString()}
            value={price[part]}
            onValue={(amount) => onPrice({ ...price, [part]: amount })}
          />
        ))}
      </FieldRow>
      <p className="small muted">
        {t(
          "Optional, in US dollars per million tokens. Known models are priced from a bundled table; for any other, a run asks.",
        )}
      </p>
    </div>
  );
}
