import { Meter } from "@/components/Meter";
import { exactMoney, money } from "@/lib/format";

type Props = { label: string; spent: number; reserved?: number; limit: number };

export function SpendingMeter({ label, spent, reserved = 0, limit }: Props) {
  const reservation = reserved > 0 ? `, ${money(reserved)} reserved` : "";
  const text = `${money(spent)} spent${reservation}, budget ${exactMoney(limit)}`;
  return <Meter label={label} used={spent} reserved={reserved} limit={limit} text={text} />;
}
