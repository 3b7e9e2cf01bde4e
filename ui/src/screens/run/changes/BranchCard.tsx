import { GitBranch } from "lucide-react";
import { useEffect, useRef } from "react";
import type { MadeBranch } from "@/api/generated";
import { CodeBlock } from "@/components/CodeBlock";
import { Notice } from "@/components/Notice";
import { VisibleCode } from "@/components/VisibleText";
import { rich } from "@/lib/richText";
import { t } from "@/lib/text";
import { CopyButton } from "./CopyButton";
import "./BranchCard.css";

const SHORT_COMMIT = 7;

/** `isNew` brings it into view, since the commit may have been made from far down the list. */
export function BranchCard({ made, isNew }: { made: MadeBranch; isNew: boolean }) {
  const { name, commit, push_command, description, note } = made;
  const card = useRef<HTMLElement>(null);
  useEffect(() => {
    if (isNew && commit) card.current?.scrollIntoView({ block: "nearest" });
  }, [isNew, commit]);
  return (
    <section className="branch-card card stack-tight" aria-label={t("The branch")} ref={card}>
      <div className="row">
        <GitBranch size={16} />
        <h2 className="branch-name">
          {rich("On branch {{branch}}", { branch: <VisibleCode text={name} /> })}
        </h2>
        <code className="muted">{commit.slice(0, SHORT_COMMIT)}</code>
        <CopyButton subject={t("the branch's name")} text={name} />
      </div>
      {note && <Notice tone="amber" title={note} />}
      <Copyable label={t("Push command")} subject={t("the push command")} text={push_command} />
      <Copyable
        label={t("Pull request description")}
        subject={t("the description")}
        text={description}
      />
    </section>
  );
}

function Copyable({ label, subject, text }: { label: string; subject: string; text: string }) {
  if (!text) return null;
  return (
    <div>
      <div className="spread">
        <span className="small muted">{label}</span>
        <CopyButton subject={subject} text={text} />
      </div>
      <CodeBlock label={label} text={text} />
    </div>
  );
}
