import { useQuery } from "@tanstack/react-query";
import type { RunSummary } from "../../api/generated";
import { call } from "../../api/transport";
import { CodeBlock } from "../CodeBlock";

/** The call that was running when Paddock ended. */
export function LostCall({ run, tool }: { run: RunSummary; tool: string }) {
  const { data: subject } = useQuery({
    queryKey: ["run_tail", run.id, run.seq],
    queryFn: () => call("run_tail", { run: run.id }),
    select: ({ steps }) =>
      steps.findLast(({ title, gates }) => title === tool && gates?.sandbox === "passed")?.subject,
    gcTime: 0,
  });
  return subject ? <CodeBlock label="The call" text={subject} /> : null;
}
