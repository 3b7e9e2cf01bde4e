import { useEffect, useRef, useState } from "react";
import type { Approval } from "@/api/generated";
import { engineText } from "@/lib/engineText";
import { t } from "@/lib/text";

/** Tells a screen reader of each new request, since the card itself never takes focus. */
export function ApprovalAnnouncer({ approvals }: { approvals: Approval[] }) {
  const known = useRef(new Set<string>());
  const [arrived, setArrived] = useState<Approval[]>([]);

  useEffect(() => {
    const fresh = approvals.filter(({ id }) => !known.current.has(id));
    known.current = new Set(approvals.map(({ id }) => id));
    setArrived(fresh);
  }, [approvals]);

  return (
    <div className="visually-hidden" aria-live="polite">
      {arrived.map((approval) => (
        <p key={approval.id}>
          {t("An agent asks: {{question}}", { question: engineText(approval.title) })}
        </p>
      ))}
    </div>
  );
}
