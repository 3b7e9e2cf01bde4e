import { useState } from "react";
import { ContextField } from "../../components/ContextField";

export function MoreOptions({ context, onContext }: { context: string; onContext: (text: string) => void }) {
  // A context that was kept from before must not apply unseen.
  const [isOpen, setIsOpen] = useState(context !== "");
  return (
    <details
      className="stack-details"
      open={isOpen}
      onToggle={(event) => setIsOpen(event.currentTarget.open)}
      onInvalid={() => setIsOpen(true)}
    >
      <summary className="muted">More options</summary>
      <ContextField
        hint="Optional pairs such as role=admin, which policies read as context.session."
        value={context}
        onValue={onContext}
      />
    </details>
  );
}
