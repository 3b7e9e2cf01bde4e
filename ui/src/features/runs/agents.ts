import type { Protocol, Setup } from "@/api/generated";

const LABELS: Record<Protocol, string> = {
  claude: "Claude Code",
  codex: "Codex",
  strands: "Strands",
};

export const agentLabel = (name: string) =>
  Object.entries(LABELS).find(([known]) => known === name)?.[1] ?? name;

/** A connected agent's model is known only once it has reported a call. */
export const agentAndModel = ({ agent, model_id }: Setup) =>
  [agent && agentLabel(agent), model_id].filter(Boolean).join(" · ");
