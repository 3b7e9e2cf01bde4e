import type { CallSummary } from "@/api/generated";
import { VisibleText } from "@/components/VisibleText";
import { dateTime } from "@/lib/format";
import { runHref } from "@/lib/route";
import { t } from "@/lib/text";
import "./PastCall.css";

export function PastCall({ call, reason }: { call: CallSummary; reason?: string }) {
  return (
    <div className="past-call">
      <code>
        <span className="muted">
          <VisibleText text={call.tool} />
        </span>{" "}
        <VisibleText text={call.subject} />
      </code>
      <p className="small muted">
        {reason && (
          <>
            <VisibleText text={reason} /> ·{" "}
          </>
        )}
        <a href={runHref(call.run)} title={t("Open the run")}>
          {dateTime(call.at)}
        </a>
      </p>
    </div>
  );
}
