import type { KeyboardEvent, ReactNode } from "react";
import type { Approval } from "@/api/generated";
import { Button } from "@/components/Button";
import { CodeField } from "@/components/CodeField";
import { Notice } from "@/components/Notice";
import { capitalized, prettyJson } from "@/lib/format";
import { consents, goesBack } from "@/lib/keys";
import { shortcutLabel } from "@/lib/shortcuts";
import { t } from "@/lib/text";
import { isObject, isOneLine, parseObject } from "@/lib/toolArguments";
import { ConsentButton } from "./ConsentButton";
import type { Answering } from "./useAnswer";

type Props = {
  approval: Approval;
  answering: Answering;
  onCancel: () => void;
  children: ReactNode;
};

const SOURCE_LABELS = new Map([
  ["command", t("Command")],
  ["code", t("Code")],
]);

export function CallEditor({ approval, answering, onCancel, children }: Props) {
  const { input, preview } = approval;
  const original = isObject(input) ? input : {};
  const texts = preview.kind === "arguments" ? [] : textArguments(approval);
  const { texts: edits = {}, json = prettyJson(input) } = answering.edit ?? {};
  const edited =
    texts.length > 0 ? { value: { ...original, ...edits }, error: undefined } : parseObject(json);

  function run() {
    if (edited.value) answering.send({ decision: "approve", input: edited.value });
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.isDefaultPrevented()) return;
    if (goesBack(event.nativeEvent)) onCancel();
    // On a button, the chord presses that button.
    else if (consents(event.nativeEvent) && !(event.target instanceof HTMLButtonElement)) {
      event.preventDefault();
      run();
    }
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it hears the keys of the fields inside it
    <div className="call-editor stack" onKeyDown={onKeyDown}>
      {texts.map(([name, text]) => (
        <CodeField
          key={name}
          label={
            preview.kind === "command" || preview.kind === "code"
              ? (SOURCE_LABELS.get(name) ?? capitalized(name))
              : name
          }
          rows={3}
          isOneLine={isOneLine(name)}
          value={edits[name] ?? text}
          onValue={(value) => answering.change({ edit: { texts: { ...edits, [name]: value } } })}
        />
      ))}
      {texts.length === 0 && (
        <CodeField
          label={t("Arguments")}
          rows={4}
          value={json}
          onValue={(typed) => answering.change({ edit: { texts: {}, json: typed } })}
        />
      )}
      {edited.error && <Notice tone="amber" title={edited.error} />}
      <p className="small muted">
        {t(
          "Your edit goes through the gate again, so policy can still deny it. The agent is told what really ran.",
        )}
      </p>
      {children}
      <div className="actions">
        <ConsentButton
          variant="primary"
          disabled={!answering.isReady || !edited.value}
          onConsent={run}
        >
          {t("Run edited")}
        </ConsentButton>
        <Button onClick={onCancel}>{t("Cancel")}</Button>
        <span className="small muted">
          {t("{{keys}} runs, Esc cancels", { keys: shortcutLabel("Enter") })}
        </span>
      </div>
    </div>
  );
}

const FIRST_ARGUMENTS = ["path", "old_str"];

/** The others keep their values. None if a field would lose a line ending, which JSON keeps. */
function textArguments({ input, preview }: Approval): [string, string][] {
  if (!isObject(input)) return [];
  const names =
    preview.kind === "command" ? ["command"] : new Set([...FIRST_ARGUMENTS, ...Object.keys(input)]);
  const texts = [...names].flatMap((name): [string, string][] => {
    const value = input[name];
    return typeof value === "string" ? [[name, value]] : [];
  });
  const losesLineEnding = texts.some(
    ([name, text]) => text.includes("\r") || (isOneLine(name) && text.includes("\n")),
  );
  return losesLineEnding ? [] : texts;
}
