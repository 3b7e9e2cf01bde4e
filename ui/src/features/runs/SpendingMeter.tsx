import { Meter } from "@/components/Meter";
import { exactMoney, money } from "@/lib/format";
import { t } from "@/lib/text";

type Props = { label: string; spent: number; reserved?: number; limit: number };

export function SpendingMeter({ label, spent, reserved = 0, limit }: Props) {
  const amounts = { spent: money(spent), reserved: money(reserved), budget: exactMoney(limit) };
  const text =
    reserved > 0
      ? t("{{spent}} spent, {{reserved}} reserved, budget {{budget}}", amounts)
      : t("{{spent}} spent, budget {{budget}}", amounts);
  return <Meter label={label} used={spent} reserved={reserved} limit={limit} text={text} />;
}
