import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { setDiagnostics } from "@codemirror/lint";
import { Annotation, EditorState } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import type { Diagnostic } from "@/api/generated";
import { t } from "@/lib/text";
import { cedar } from "./cedar";

const loaded = Annotation.define<boolean>();

const EXTENSIONS = [
  cedar,
  lineNumbers(),
  history(),
  highlightSpecialChars(),
  keymap.of([...defaultKeymap, ...historyKeymap]),
  EditorView.lineWrapping,
  EditorView.contentAttributes.of({ "aria-label": t("Policy text"), tabindex: "0" }),
  // Carriage returns stay in the text, so that the engine's offsets hold.
  EditorState.lineSeparator.of("\n"),
];

/**
 * `diagnostics` are for exactly this text.
 * Without them, the earlier ones move along with the edits.
 */
type Props = { text: string; diagnostics?: Diagnostic[]; onText: (text: string) => void };

export default function PolicyEditor({ text, diagnostics, onText }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const report = useEffectEvent(onText);
  const firstText = useRef(text);

  useLayoutEffect(() => {
    const listener = EditorView.updateListener.of(({ docChanged, transactions, state }) => {
      if (docChanged && !transactions.some((change) => change.annotation(loaded)))
        report(state.doc.toString());
    });
    const view = new EditorView({
      doc: firstText.current,
      parent: host.current ?? undefined,
      extensions: [EXTENSIONS, listener],
    });
    editor.current = view;
    return () => view.destroy();
  }, []);

  // Before another key can arrive, which an older text would undo.
  useLayoutEffect(() => {
    const view = editor.current;
    if (!view || view.state.doc.toString() === text) return;
    view.dispatch({
      changes: { from: 0, to: view.state.doc.length, insert: text },
      annotations: loaded.of(true),
    });
  }, [text]);

  useEffect(() => {
    const view = editor.current;
    if (!view || !diagnostics) return;
    const clamp = (offset: number) => Math.max(0, Math.min(offset, view.state.doc.length));
    const shown = diagnostics.map(({ from, to, severity, message }) => ({
      from: clamp(from),
      to: clamp(Math.max(from, to)),
      severity: severity === "warning" ? severity : ("error" as const),
      message,
    }));
    view.dispatch(setDiagnostics(view.state, shown));
  }, [diagnostics]);

  return <div ref={host} />;
}
