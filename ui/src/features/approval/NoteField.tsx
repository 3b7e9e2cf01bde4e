import type { KeyboardEvent, Ref } from "react";
import { TextField } from "@/components/Field";
import { goesBack, sendsMessage } from "@/lib/keys";
import { t } from "@/lib/text";
import type { Answering } from "./useAnswer";

type Props = {
  answering: Answering;
  /** Says what Enter does after the key for denying. */
  denialHint: string;
  ref: Ref<HTMLInputElement>;
  onLeave: () => void;
};

export function NoteField({
  answering: { note, isDenying, isOpen, change, send },
  denialHint,
  ref,
  onLeave,
}: Props) {
  function onKeyDown(event: KeyboardEvent) {
    if (goesBack(event.nativeEvent)) {
      event.preventDefault();
      change({ isDenying: false });
      onLeave();
    } else if (isDenying && sendsMessage(event.nativeEvent)) {
      // The editor around it takes Ctrl+Enter for "run".
      event.preventDefault();
      if (!isOpen || event.repeat) return;
      send({ decision: "deny" });
      onLeave();
    }
  }

  return (
    <TextField
      ref={ref}
      label={t("Note for the agent")}
      placeholder={t("Optional")}
      hint={isDenying && isOpen && denialHint}
      spellCheck
      value={note}
      onValue={(typed) => change({ note: typed })}
      onKeyDown={onKeyDown}
    />
  );
}
