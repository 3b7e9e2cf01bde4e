import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import "./EmptyState.css";

export function EmptyState({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children: ReactNode;
}) {
  return (
    <div className="empty-state">
      <Icon className="empty-state-icon" size={44} strokeWidth={1.6} />
      <h2>{title}</h2>
      <p className="muted">{children}</p>
    </div>
  );
}
