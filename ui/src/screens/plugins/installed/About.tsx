import type { PluginStatus } from "../../../api/generated";
import { useUserHome } from "../../../api/queries";
import { VisibleText } from "../../../components/VisibleText";
import { tildePath } from "../../../lib/format";

export function About({ plugin: { description, source } }: { plugin: PluginStatus }) {
  const home = useUserHome();
  return (
    <div>
      {description && (
        <p>
          <VisibleText text={description} />
        </p>
      )}
      <code className="muted">
        <VisibleText text={tildePath(source, home)} />
      </code>
    </div>
  );
}
