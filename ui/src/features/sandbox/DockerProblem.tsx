import type { Problem } from "@/api/generated";
import { Button } from "@/components/Button";
import { ProblemNotice } from "@/components/Notice";
import { t } from "@/lib/text";

/** Any problem. If it is with Docker, the virtual shell is offered, and never taken unasked. */
export function DockerProblem({
  problem,
  onVirtualShell,
}: {
  problem: Problem | null;
  onVirtualShell: () => void;
}) {
  const offer = problem?.code === "docker" && (
    <Button onClick={onVirtualShell}>{t("Use the virtual shell")}</Button>
  );
  return <ProblemNotice problem={problem} action={offer} />;
}
