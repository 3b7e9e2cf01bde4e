import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Problem } from "@/api/generated";
import { t } from "@/lib/text";
import { useScrollStop } from "@/lib/useScrollStop";
import { Button } from "./Button";
import type { Tone } from "./Marks";
import { VisibleText } from "./VisibleText";
import "./Notice.css";

const ICONS = {
  grey: Info,
  blue: Info,
  green: CircleCheck,
  amber: TriangleAlert,
  red: CircleAlert,
};

type Props = { tone: Tone; title: string; action?: ReactNode; children?: ReactNode };

export function Notice({ tone, title, action, children }: Props) {
  const Icon = ICONS[tone];
  const titleBox = useScrollStop<HTMLParagraphElement>();
  return (
    <div className="notice" data-tone={tone} role={tone === "red" ? "alert" : "status"}>
      <Icon className="notice-icon" size={16} />
      <div className="notice-content">
        <div className="notice-text">
          <p className="notice-title" ref={titleBox}>
            <VisibleText text={title} />
          </p>
          {children}
        </div>
        {action}
      </div>
    </div>
  );
}

export function ProblemNotice({
  problem,
  action,
}: {
  problem?: Problem | null;
  action?: ReactNode;
}) {
  if (!problem) return null;
  return (
    <Notice tone="red" title={problem.message} action={action}>
      {problem.remedy && (
        <p>
          <VisibleText text={problem.remedy} />
        </p>
      )}
    </Notice>
  );
}

export function QueryProblem({ query }: { query: UseQueryResult }) {
  return (
    <ProblemNotice
      problem={query.error}
      action={<Button onClick={() => query.refetch()}>{t("Try again")}</Button>}
    />
  );
}
