import { Notice } from "../../components/Notice";
import { VisibleText } from "../../components/VisibleText";

export function RunWarnings({ warnings }: { warnings: string[] }) {
  if (warnings.length === 0) return null;
  return (
    <div className="run-warnings small">
      <Notice tone="amber" title={<VisibleText text={warnings.join("\n")} />} />
    </div>
  );
}
