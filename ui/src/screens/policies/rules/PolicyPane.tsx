import { lazy, Suspense } from "react";
import type { Diagnostic } from "@/api/generated";
import { useTildePath } from "@/api/queries";
import { Badge } from "@/components/Marks";
import { ProblemNotice } from "@/components/Notice";
import { VisibleText } from "@/components/VisibleText";
import { visible } from "@/lib/hiddenCharacters";
import { t } from "@/lib/text";
import { ReplayHistory } from "../trial/ReplayHistory";
import { TryCall } from "../trial/TryCall";
import { entryTitle } from "./drafts";
import { FileActions } from "./FileActions";
import { FileNotices } from "./FileNotices";
import { SaveForm, type SaveProps } from "./SaveForm";
import { useDiagnostics } from "./useDiagnostics";
import "../editor/PolicyEditor.css";

const PolicyEditor = lazy(() => import("../editor/PolicyEditor"));

type Props = SaveProps & { onMoved: (to: string | null) => void };

export function PolicyPane({ onMoved, ...props }: Props) {
  const { entry, taken, onChange } = props;
  const { file, draft } = entry;
  const withTilde = useTildePath();
  const text = draft?.text ?? file?.text ?? "";
  const { diagnostics, isCurrent, problem } = useDiagnostics(text);
  const isRefused = isCurrent && diagnostics.some(({ severity }) => severity === "error");
  const whereabouts = file
    ? t("A preset. Your changes are saved under another name.")
    : t("Not saved yet.");

  function edit(typed: string) {
    onChange({
      draft: typed === file?.text ? undefined : { text: typed, base: draft?.base ?? text },
    });
  }

  return (
    <div className="stack">
      <div className="policy-head">
        <div>
          <h2>{entryTitle(entry)}</h2>
          <p className="truncate truncate-start small muted">
            <bdi>{file?.path ? visible(withTilde(file.path)) : whereabouts}</bdi>
          </p>
        </div>
        {file?.path && <FileActions entry={entry} taken={taken} onMoved={onMoved} />}
      </div>
      <FileNotices entry={entry} onChange={onChange} />
      <div className="policy-editor">
        <Suspense>
          <PolicyEditor
            text={text}
            diagnostics={isCurrent ? diagnostics : undefined}
            onText={edit}
          />
        </Suspense>
      </div>
      <ProblemNotice problem={problem} />
      <DiagnosticList diagnostics={diagnostics} />
      <SaveForm {...props} text={text} isRefused={isRefused} />
      <TryCall text={text} />
      <ReplayHistory text={text} saved={file && draft && !file.problem ? file.text : null} />
    </div>
  );
}

function DiagnosticList({ diagnostics }: { diagnostics: Diagnostic[] }) {
  if (diagnostics.length === 0) return null;
  return (
    <ul className="plain-list stack-tight" aria-label={t("Diagnostics")}>
      {diagnostics.map(({ severity, line, message }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: no ids, and the list is replaced whole
        <li key={index} className="diagnostic">
          {severity === "warning" ? (
            <Badge tone="amber">{t("Warning")}</Badge>
          ) : (
            <Badge tone="red">{t("Error")}</Badge>
          )}
          <span className="diagnostic-line muted">{t("Line {{line}}", { line })}</span>
          <span>
            <VisibleText text={message} />
            {severity === "mismatch" && (
              <span className="muted"> {t("(This does not prevent saving.)")}</span>
            )}
          </span>
        </li>
      ))}
    </ul>
  );
}
