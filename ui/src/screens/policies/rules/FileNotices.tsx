import { Button } from "@/components/Button";
import { Notice } from "@/components/Notice";
import { VisibleText } from "@/components/VisibleText";
import { t } from "@/lib/text";
import type { Entry, Work } from "./drafts";

type Props = { entry: Entry; onChange: (changed: Partial<Work>) => void };

export function FileNotices({ entry: { file, draft, setAside }, onChange }: Props) {
  if (!file) return null;
  const onFile = (text: string) => ({ text, base: file.text });
  return (
    <>
      {file.problem && (
        <Notice tone="red" title={t("The saved file is broken")}>
          <p>
            <VisibleText text={file.problem.message} />
          </p>
          <p>{t("Runs in progress keep the last good version.")}</p>
        </Notice>
      )}
      {draft && draft.base !== file.text && (
        <Notice
          tone="amber"
          title={t("This file was changed outside Paddock")}
          action={
            <div className="actions">
              <Button onClick={() => onChange({ draft: undefined, setAside: draft.text })}>
                {t("Load that version")}
              </Button>
              <Button onClick={() => onChange({ draft: onFile(draft.text) })}>
                {t("Keep my draft")}
              </Button>
            </div>
          }
        >
          <p>{t("Loading it sets your draft aside. Saving a draft that you keep replaces it.")}</p>
        </Notice>
      )}
      {setAside !== undefined && (
        <Notice
          tone="blue"
          title={t("Your earlier draft is set aside")}
          action={
            <div className="actions">
              <Button onClick={() => onChange({ draft: onFile(setAside), setAside: draft?.text })}>
                {t("Restore my draft")}
              </Button>
              <Button onClick={() => onChange({ setAside: undefined })}>{t("Forget it")}</Button>
            </div>
          }
        />
      )}
    </>
  );
}
