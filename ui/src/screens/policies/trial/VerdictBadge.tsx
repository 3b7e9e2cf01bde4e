import type { Verdict } from "../../../api/generated";
import { Badge } from "../../../components/Marks";
import { capitalized } from "../../../lib/format";

const TONES = { allow: "green", ask: "amber", deny: "red" } as const;

export function VerdictBadge({ verdict }: { verdict: Verdict }) {
  return <Badge tone={TONES[verdict]}>{capitalized(verdict)}</Badge>;
}
