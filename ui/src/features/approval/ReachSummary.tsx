import type { GrantReach } from "../../api/generated";
import { count, grouped } from "../../lib/format";
import { PastCall } from "../policy/PastCall";

export function ReachSummary({ reach }: { reach?: GrantReach }) {
  if (!reach) return <p className="small muted">Trying it on your history…</p>;
  const { saved_prompts, denied, denied_calls } = reach;
  const saved = (
    <>
      Tried on your history: it would have saved <strong>{count(saved_prompts, "prompt")}</strong>,
      and allowed
    </>
  );
  const allowed = `${count(denied, "call")} that you denied`;
  if (denied === 0)
    return (
      <p className="small muted">
        {saved} {allowed}.
      </p>
    );
  return (
    <details>
      <summary className="small muted">
        {saved} <strong className="reach-denied">{allowed}</strong>.
      </summary>
      <div className="reach-calls stack-tight">
        {denied_calls.map((call, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: calls have no id, and the list is replaced whole
          <PastCall key={index} call={call} />
        ))}
        {denied_calls.length < denied && (
          <p className="small muted">Only the newest {grouped(denied_calls.length)} are listed.</p>
        )}
      </div>
    </details>
  );
}
