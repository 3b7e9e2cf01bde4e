import { type ReactNode, useEffect, useRef, useState } from "react";
import type { Approval } from "../../api/generated";
import { capitalized, prettyJson } from "../../lib/format";
import { isObject, parseObject, type Typed } from "../../lib/toolArguments";
import { Button } from "../Button";
import { CodeField } from "../CodeField";
import { Notice } from "../Notice";
import type { Answering } from "./useAnswer";

type Props = {
  approval: Approval;
  answering: Answering;
  onCancel: () => void;
  onSent?: () => void;
  children: ReactNode;
};

export function CallEditor({ approval, answering, onCancel, onSent, children }: Props) {
  const { input, preview } = approval;
  const original = isObject(input) ? input : {};
  const texts = preview.kind === "arguments" ? [] : textArguments(approval);
  const [edits, setEdits] = useState<Typed>({});
  const [json, setJson] = useState(() => prettyJson(input));
  const edited =
    texts.length > 0 ? { value: { ...original, ...edits }, error: undefined } : parseObject(json);

  // It is only ever opened by a click or a key, so the focus may follow.
  const editor = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const field = editor.current?.querySelector("textarea");
    field?.focus();
    field?.setSelectionRange(field.value.length, field.value.length);
  }, []);

  function run() {
    answering.send({ decision: "approve", input: edited.value });
    onSent?.();
  }

  return (
    <div className="stack" ref={editor}>
      {texts.map(([name, text]) => (
        <CodeField
          key={name}
          label={preview.kind === "command" || preview.kind === "code" ? capitalized(name) : name}
          rows={name === "path" ? 1 : 3}
          value={edits[name] ?? text}
          onValue={(value) => setEdits({ ...edits, [name]: value })}
        />
      ))}
      {texts.length === 0 && (
        <CodeField label="Arguments" rows={4} value={json} onValue={setJson} />
      )}
      {edited.error && <Notice tone="amber" title={edited.error} />}
      <p className="small muted">
        Your edit goes through the gate again, so policy can still deny it. The agent is told what
        really ran.
      </p>
      {children}
      <div className="actions">
        <Button variant="primary" disabled={!answering.isReady || !edited.value} onClick={run}>
          Run edited
        </Button>
        <Button onClick={onCancel}>Cancel</Button>
      </div>
    </div>
  );
}

const FIRST_ARGUMENTS = ["path", "old_str"];

/** The others keep their values. None if a field would lose a carriage return, which JSON keeps. */
function textArguments({ input, preview }: Approval): [string, string][] {
  if (!isObject(input)) return [];
  const names =
    preview.kind === "command" ? ["command"] : new Set([...FIRST_ARGUMENTS, ...Object.keys(input)]);
  const texts = [...names].flatMap((name): [string, string][] => {
    const value = input[name];
    return typeof value === "string" ? [[name, value]] : [];
  });
  return texts.some(([, text]) => text.includes("\r")) ? [] : texts;
}
