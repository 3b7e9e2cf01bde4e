import type { ReactNode } from "react";
import { useKeptScroll } from "@/lib/useKeptScroll";
import "./Page.css";

type PageProps = {
  title: string;
  lead?: string;
  isWide?: boolean;
  keepsScroll?: boolean;
  /** What comes before the title, since it is not about the page's subject. */
  above?: ReactNode;
  children: ReactNode;
};

export function Page({
  title,
  lead,
  isWide = false,
  keepsScroll = false,
  above,
  children,
}: PageProps) {
  const page = useKeptScroll(keepsScroll ? title : undefined);
  return (
    <div className="page" tabIndex={-1} ref={page}>
      <div className="page-column stack" data-wide={isWide}>
        {above}
        <header>
          <h1 className="page-title">{title}</h1>
          {lead && <p className="muted">{lead}</p>}
        </header>
        {children}
      </div>
    </div>
  );
}

export function Section({
  title,
  action,
  children,
}: {
  title: string;
  action?: ReactNode;
  children: ReactNode;
}) {
  return (
    <section className="page-section stack" aria-label={title}>
      <div className="page-section-head spread">
        <h2>{title}</h2>
        {action}
      </div>
      {children}
    </section>
  );
}
