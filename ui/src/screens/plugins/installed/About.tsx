import type { PluginStatus } from "../../../api/generated";
import { useTildePath } from "../../../api/queries";
import { VisibleCode, VisibleText } from "../../../components/VisibleText";

export function About({ plugin: { description, source } }: { plugin: PluginStatus }) {
  const withTilde = useTildePath();
  return (
    <div>
      {description && (
        <p>
          <VisibleText text={description} />
        </p>
      )}
      <VisibleCode className="muted" text={withTilde(source)} />
    </div>
  );
}
