import { type KeyboardEvent, type Ref, useImperativeHandle, useRef, useState } from "react";
import { goesBack, sendsMessage } from "../../lib/keys";
import { TextField } from "../Field";
import type { Answering } from "./useAnswer";

export type NoteHandle = { startDenial: () => void };

type Props = { answering: Answering; ref: Ref<NoteHandle>; onLeave?: () => void };

/** Enter denies only after `startDenial`, and only until the focus leaves: a note may go with an approval too. */
export function NoteField({ answering: { note, setNote, isReady, send }, ref, onLeave }: Props) {
  const input = useRef<HTMLInputElement>(null);
  const [isDenying, setIsDenying] = useState(false);

  useImperativeHandle(ref, () => ({
    startDenial() {
      input.current?.focus();
      setIsDenying(true);
    },
  }));

  function onKeyDown(event: KeyboardEvent) {
    if (!isDenying) return;
    if (goesBack(event.nativeEvent)) onLeave?.();
    if (isReady && !event.repeat && sendsMessage(event.nativeEvent)) {
      send({ decision: "deny" });
      onLeave?.();
    }
  }

  return (
    <TextField
      ref={input}
      label="Note for the agent"
      placeholder="Optional"
      hint={isDenying && "Enter denies, Esc goes back."}
      spellCheck
      value={note}
      onValue={setNote}
      onKeyDown={onKeyDown}
      onBlur={() => setIsDenying(false)}
    />
  );
}
