import { type Ref, type RefObject, useImperativeHandle, useRef } from "react";
import { flushSync } from "react-dom";
import type { Approval } from "@/api/generated";
import { Button } from "@/components/Button";
import { Notice, ProblemNotice } from "@/components/Notice";
import { t } from "@/lib/text";
import { isPlainCall } from "../sandbox/tools";
import { AlwaysAllow, type GrantHandle } from "./AlwaysAllow";
import { CallEditor } from "./CallEditor";
import { CallPreview } from "./CallPreview";
import { Circumstances } from "./Circumstances";
import { ConsentButton } from "./ConsentButton";
import type { CardHandle } from "./cardHandle";
import { NoteField } from "./NoteField";
import type { Answering } from "./useAnswer";
import { wordingOf } from "./wording";

type Props = {
  approval: Approval;
  answering: Answering;
  isAmongOthers: boolean;
  card: RefObject<HTMLElement | null>;
  ref?: Ref<CardHandle>;
  onLeave: () => void;
};

/** What a rule asks about: a call, a connection or a step's changes. */
export function Request({ approval, answering, isAmongOthers, card, ref, onLeave }: Props) {
  const { isReady, isOpen, isClosed, change, send } = answering;
  const isEditing = answering.edit !== undefined;
  const { kind } = approval.preview;
  const wording = wordingOf(approval);
  const note = useRef<HTMLInputElement>(null);
  const grant = useRef<GrantHandle>(null);

  useImperativeHandle(ref, () => ({
    // During an edit it would approve arguments that are no longer on screen.
    approve: () => isReady && !isEditing && send({ decision: "approve" }),
    grant: () => grant.current?.save(),
    deny() {
      change({ isDenying: true });
      note.current?.focus();
    },
    edit: () => isPlainCall(approval) && startEditing(),
  }));

  function startEditing() {
    // At once, so that the very next key lands in the field.
    if (!isEditing) flushSync(() => change({ edit: { texts: {} }, isDenying: false }));
    const field = card.current?.querySelector<HTMLInputElement>(".call-editor .input");
    field?.focus();
    field?.setSelectionRange(field.value.length, field.value.length);
  }

  function stopEditing() {
    change({ edit: undefined });
    onLeave();
  }

  const noteField = (
    <NoteField
      ref={note}
      answering={answering}
      denialHint={
        kind === "changes"
          ? t("Enter takes it back, Esc goes back.")
          : t("Enter denies, Esc goes back.")
      }
      onLeave={onLeave}
    />
  );

  return (
    <>
      {kind === "mcp" && <Notice tone="amber" title={t("This server runs outside the sandbox")} />}
      {approval.in_new_container && kind !== "changes" && (
        <Notice tone="amber" title={t("This would run in a new container")}>
          <p>
            {t(
              "Files outside the workspace and the home folder, such as those in /tmp, are gone. So are the processes that were running.",
            )}
          </p>
        </Notice>
      )}
      {isEditing ? (
        <CallEditor approval={approval} answering={answering} onCancel={stopEditing}>
          {noteField}
        </CallEditor>
      ) : (
        <>
          <CallPreview preview={approval.preview} marks={approval.marks} />
          <Circumstances approval={approval} />
          {noteField}
          <div className="approval-buttons">
            <ConsentButton
              variant="primary"
              disabled={!isReady}
              onConsent={() => send({ decision: "approve" })}
            >
              {wording.approve}
            </ConsentButton>
            <Button disabled={!isReady} onClick={() => send({ decision: "deny" })} data-denies>
              {wording.deny}
            </Button>
            {isPlainCall(approval) && (
              <Button disabled={!isOpen} onClick={startEditing}>
                {t("Edit")}
              </Button>
            )}
          </div>
          {kind === "connection" && <WholeCommand answering={answering} />}
        </>
      )}
      <ProblemNotice problem={answering.problem} />
      {!isEditing && !isClosed && (
        <AlwaysAllow
          ref={grant}
          approval={approval.id}
          isConnection={kind === "connection"}
          isFolded={isAmongOthers}
          answering={answering}
        />
      )}
    </>
  );
}

function WholeCommand({ answering: { isReady, send } }: { answering: Answering }) {
  return (
    <div className="stack-tight">
      <ConsentButton
        disabled={!isReady}
        onConsent={() => send({ decision: "approve", whole_command: true })}
      >
        {t("Approve all its hosts")}
      </ConsentButton>
      <p className="small muted">
        {t("Also those that this command goes on to reach, such as a registry's download host.")}
      </p>
    </div>
  );
}
