import { lazy, Suspense } from "react";
import { useTildePath } from "../../../api/queries";
import { ProblemNotice } from "../../../components/Notice";
import { visible } from "../../../lib/hiddenCharacters";
import { ReplayHistory } from "../trial/ReplayHistory";
import { TryCall } from "../trial/TryCall";
import { DiagnosticList } from "./DiagnosticList";
import { entryTitle } from "./drafts";
import { FileActions } from "./FileActions";
import { FileNotices } from "./FileNotices";
import type { SaveProps } from "./SaveForm";
import { SaveForm } from "./SaveForm";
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
    ? "A preset. Your changes are saved under another name."
    : "Not saved yet.";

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
