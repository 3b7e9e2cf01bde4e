import { type ReactNode, useEffect, useState } from "react";

/** Opens when one of its options comes into use, so that none applies unseen. */
export function MoreOptions({ inUse, children }: { inUse: boolean; children: ReactNode }) {
  const [isOpen, setIsOpen] = useState(inUse);
  useEffect(() => setIsOpen((wasOpen) => wasOpen || inUse), [inUse]);
  return (
    <details
      className="stack-details"
      open={isOpen}
      onToggle={(event) => setIsOpen(event.currentTarget.open)}
      onInvalid={() => setIsOpen(true)}
    >
      <summary className="muted">More options</summary>
      <div className="stack">{children}</div>
    </details>
  );
}
