import { type KeyboardEvent, type Ref, useImperativeHandle, useRef } from "react";
import { Button } from "@/components/Button";
import { TextArea } from "@/components/Field";
import { VisibleText } from "@/components/VisibleText";
import { consents, goesBack } from "@/lib/keys";
import { shortcutLabel } from "@/lib/shortcuts";
import { t } from "@/lib/text";
import { ConsentButton } from "./ConsentButton";
import type { CardHandle } from "./cardHandle";
import type { Answering } from "./useAnswer";
import "./AgentQuestion.css";

type Props = {
  question: string;
  options: string[];
  answering: Answering;
  ref?: Ref<CardHandle>;
  onLeave: () => void;
};

/** The agent's own question, which is answered in words. */
export function AgentQuestion({ question, options, answering, ref, onLeave }: Props) {
  const { note, isReady, change, send } = answering;
  const field = useRef<HTMLTextAreaElement>(null);
  const skip = useRef<HTMLButtonElement>(null);
  const isEmpty = note.trim() === "";

  function answer() {
    if (isEmpty) field.current?.focus();
    else if (isReady) send({ decision: "approve" });
  }

  useImperativeHandle(ref, () => ({
    approve: answer,
    grant: () => undefined,
    deny: () => skip.current?.focus(),
    edit: () => field.current?.focus(),
  }));

  function onKeyDown(event: KeyboardEvent) {
    if (goesBack(event.nativeEvent)) onLeave();
    else if (consents(event.nativeEvent)) answer();
    else return;
    event.preventDefault();
  }

  return (
    <>
      <p className="agent-question">
        <VisibleText text={question.trim()} />
      </p>
      {options.length > 0 && (
        <div className="agent-options stack-tight">
          {[...new Set(options)].map((option) => (
            <ConsentButton
              key={option}
              disabled={!isReady}
              onConsent={() => send({ decision: "approve", reason: option })}
            >
              <span>
                <VisibleText text={option} />
              </span>
            </ConsentButton>
          ))}
        </div>
      )}
      <TextArea
        ref={field}
        label={t("Your answer")}
        rows={2}
        hint={t("{{keys}} sends it.", { keys: shortcutLabel("Enter") })}
        value={note}
        onValue={(typed) => change({ note: typed })}
        onKeyDown={onKeyDown}
      />
      <div className="approval-buttons">
        <ConsentButton variant="primary" disabled={!isReady || isEmpty} onConsent={answer}>
          {t("Answer")}
        </ConsentButton>
        <Button
          ref={skip}
          disabled={!isReady}
          // Half an answer is not a note.
          onClick={() => send({ decision: "deny", reason: null })}
          data-denies
        >
          {t("Skip")}
        </Button>
      </div>
    </>
  );
}
