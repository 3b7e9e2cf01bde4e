import { memo } from "react";
import type { CallRecord } from "@/api/generated";
import { Badge } from "@/components/Marks";
import { VisibleText } from "@/components/VisibleText";
import { dateTime, duration } from "@/lib/format";
import { eventHref } from "@/lib/route";
import { t } from "@/lib/text";
import { VERDICTS } from "../filters";
import { ArgumentTable } from "./ArgumentTable";
import { describeExecution } from "./compare";
import "./Decision.css";

export const Decision = memo(function Decision({ record }: { record: CallRecord }) {
  const { words, tone } = describeExecution(record);
  const { verdict, waited_ms, outcome, rules, reason } = record;
  const circumstances = [
    waited_ms === null
      ? VERDICTS[verdict]
      : t("{{verdict}} after {{time}}", { verdict: VERDICTS[verdict], time: duration(waited_ms) }),
    rules.join(", "),
    (verdict === "denied" || verdict === "refused") && reason,
    outcome === "failed" && t("the call failed"),
    outcome === "interrupted" && t("the call was interrupted"),
  ];
  return (
    <li className="decision stack-tight">
      <div className="spread">
        <a
          className="decision-call truncate"
          href={eventHref(record.run, record.seq)}
          title={t("Open the run at this step")}
        >
          <code>
            <strong>{record.tool}</strong> <VisibleText text={record.subject} />
          </code>
        </a>
        <Badge tone={tone}>{words}</Badge>
      </div>
      <div className="decision-facts spread small muted">
        <span>
          <VisibleText text={circumstances.filter(Boolean).join(" · ")} />
        </span>
        <span className="truncate">
          {dateTime(record.at)} · <VisibleText text={record.task} />
        </span>
      </div>
      <ArgumentTable record={record} />
    </li>
  );
});
