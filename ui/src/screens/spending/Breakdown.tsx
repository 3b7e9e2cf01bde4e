import { lazy, Suspense, useState } from "react";
import type { Share } from "../../api/generated";
import { Section } from "../../components/Page";
import { Segmented } from "../../components/Segmented";
import { grouped, money } from "../../lib/format";
import { visible } from "../../lib/hiddenCharacters";

const CostChart = lazy(() => import("./CostChart").then((module) => ({ default: module.CostChart })));

const MOST_BARS = 8;
const FORMS = [
  { value: "chart", label: "Chart" },
  { value: "table", label: "Table" },
] as const;

type Props = { by: "day" | "model" | "folder"; shares: Share[]; nameOf?: (name: string) => string };

export function Breakdown({ by, shares, nameOf = String }: Props) {
  const [form, setForm] = useState<"chart" | "table">("chart");
  const isOverTime = by === "day";
  const bars = (isOverTime ? shares : shares.slice(0, MOST_BARS)).map(({ name, cost_usd }) => ({
    name: visible(nameOf(name)),
    usd: cost_usd,
  }));
  const rows = isOverTime ? shares.filter((share) => share.model_calls > 0).reverse() : shares;

  function content() {
    if (rows.length === 0) return <p className="muted">No model was paid for in this period.</p>;
    if (form === "chart") {
      return (
        <>
          <div className="spending-chart" style={{ height: isOverTime ? 180 : 36 + bars.length * 30 }}>
            <Suspense>
              <CostChart label={`Cost by ${by}. The table has the figures.`} bars={bars} isUpright={isOverTime} />
            </Suspense>
          </div>
          {bars.length < shares.length && (
            <p className="small muted">
              The dearest {bars.length} of {shares.length}. The table has them all.
            </p>
          )}
        </>
      );
    }
    return (
      <table className="spending-table">
        <thead>
          <tr>
            <th>{isOverTime ? "Day" : "Name"}</th>
            <th>Calls</th>
            <th>Saved</th>
            <th>Cost</th>
          </tr>
        </thead>
        <tbody>
          {rows.map((share) => (
            <tr key={share.name}>
              <td>{visible(nameOf(share.name))}</td>
              <td>{grouped(share.model_calls)}</td>
              <td>{money(share.saved_usd)}</td>
              <td>{money(share.cost_usd)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    );
  }

  return (
    <Section
      title={`By ${by}`}
      action={<Segmented label={`Show cost by ${by} as`} options={FORMS} value={form} onValue={setForm} />}
    >
      <div className="card">{content()}</div>
    </Section>
  );
}
