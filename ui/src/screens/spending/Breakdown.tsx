import { useMemo, useState } from "react";
import type { Share } from "@/api/generated";
import { Section } from "@/components/Page";
import { Segmented } from "@/components/Segmented";
import { grouped, money } from "@/lib/format";
import { visible } from "@/lib/hiddenCharacters";
import { t } from "@/lib/text";
import { useScript } from "@/lib/useScript";

const MOST_BARS = 8;
// Its library would slow down the opening of every other screen.
const loadChart = () => import("./CostChart");

const FORMS = { chart: t("Chart"), table: t("Table") };

const WORDS = {
  day: {
    title: t("By day"),
    form: t("Show cost by day as"),
    chart: t("Cost by day. The table has the figures."),
  },
  model: {
    title: t("By model"),
    form: t("Show cost by model as"),
    chart: t("Cost by model. The table has the figures."),
  },
  folder: {
    title: t("By folder"),
    form: t("Show cost by folder as"),
    chart: t("Cost by folder. The table has the figures."),
  },
};

type Props = { by: "day" | "model" | "folder"; shares: Share[]; nameOf: (name: string) => string };

export function Breakdown({ by, shares, nameOf }: Props) {
  const [form, setForm] = useState<"chart" | "table">("chart");
  const rows = by === "day" ? shares.filter((share) => share.model_calls > 0).reverse() : shares;
  return (
    <Section
      title={WORDS[by].title}
      action={<Segmented label={WORDS[by].form} options={FORMS} value={form} onValue={setForm} />}
    >
      <div className="card">
        {rows.length === 0 && <p className="muted">{t("No model was paid for in this period.")}</p>}
        {rows.length > 0 && form === "chart" && <Bars by={by} shares={shares} nameOf={nameOf} />}
        {rows.length > 0 && form === "table" && <Table by={by} shares={rows} nameOf={nameOf} />}
      </div>
    </Section>
  );
}

function Bars({ by, shares, nameOf }: Props) {
  const chart = useScript(loadChart);
  const isOverTime = by === "day";
  // New bars draw the chart anew, which takes its tooltip away.
  const bars = useMemo(() => {
    const drawn = isOverTime ? shares : shares.slice(0, MOST_BARS);
    return drawn.map(({ name, cost_usd }) => ({ name: visible(nameOf(name)), usd: cost_usd }));
  }, [isOverTime, shares, nameOf]);
  return (
    <>
      <div className="spending-chart" style={{ height: isOverTime ? 180 : 36 + bars.length * 30 }}>
        {chart && <chart.CostChart label={WORDS[by].chart} bars={bars} isUpright={isOverTime} />}
      </div>
      {bars.length < shares.length && (
        <p className="small muted">
          {t("The dearest {{number}} of {{total}}. The table has them all.", {
            number: bars.length,
            total: shares.length,
          })}
        </p>
      )}
    </>
  );
}

function Table({ by, shares, nameOf }: Props) {
  return (
    <table className="spending-table">
      <thead>
        <tr>
          <th>{by === "day" ? t("Day") : t("Name")}</th>
          <th>{t("Calls")}</th>
          <th>{t("Saved", { context: "money" })}</th>
          <th>{t("Cost")}</th>
        </tr>
      </thead>
      <tbody>
        {shares.map((share) => (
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
