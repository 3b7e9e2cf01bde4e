import type { PolicyFile } from "@/api/generated";
import { policyName } from "@/lib/format";
import { visible } from "@/lib/hiddenCharacters";
import { t } from "@/lib/text";

/** `base` is the file's text when the draft was begun. */
type Draft = { text: string; base: string };
/**
 * A policy as the screen has it.
 * `file` is missing for a new one, and for a draft whose file was deleted.
 */
export type Entry = { name: string; file?: PolicyFile; draft?: Draft; setAside?: string };
export type Work = Omit<Entry, "file">;

export const NEW_NAME = "";

export const entryTitle = ({ name }: Entry) => visible(policyName(name)) || t("Untitled");

/** It starts from the strictest preset, since a blank page would leave secret files unprotected. */
export function newText(files: PolicyFile[]): string {
  const strict = files.find(({ name }) => name === "strict")?.text ?? "";
  return strict.replace(/^\/\/.*/, "// My own rules.");
}

export function entriesOf(files: PolicyFile[], work: Work[]): Entry[] {
  const saved = files.map((file): Entry => {
    const { draft, setAside } = work.find(({ name }) => name === file.name) ?? {};
    return {
      name: file.name,
      file,
      setAside,
      draft: draft?.text === file.text ? undefined : draft,
    };
  });
  return [
    ...saved,
    ...work.filter(({ name, draft }) => draft && !files.some((file) => file.name === name)),
  ];
}

/**
 * The draft of `from` was saved as `text` under `to`.
 * What was typed meanwhile becomes a draft of that.
 */
export function afterSave(work: Work[], from: string, to: string, text: string): Work[] {
  const typed = work.find(({ name }) => name === from)?.draft?.text ?? text;
  const rest = work
    .filter(({ name }) => name !== to)
    .map((other) => (other.name === from ? { ...other, draft: undefined } : other));
  const draft = typed === text ? undefined : { text: typed, base: text };
  return [...rest, { ...work.find(({ name }) => name === to), name: to, draft }];
}

/**
 * The file `from` was renamed, or deleted if `to` is null.
 * What was typed into it goes the same way.
 */
export function afterMove(work: Work[], from: string, to: string | null): Work[] {
  const moved = work.find(({ name }) => name === from);
  const rest = work.filter(({ name }) => name !== from && name !== to);
  return moved && to !== null ? [...rest, { ...moved, name: to }] : rest;
}
