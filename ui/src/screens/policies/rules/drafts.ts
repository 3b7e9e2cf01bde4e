import type { PolicyFile } from "../../../api/generated";

/** `base` is the file's text when the draft was begun. */
export type Draft = { text: string; base: string };
/** A policy as the screen has it. `file` is missing for a new one, and for a draft whose file was deleted. */
export type Entry = { name: string; file?: PolicyFile; draft?: Draft; setAside?: string };
export type Work = Omit<Entry, "file">;

export const NEW_NAME = "";
export const NEW_TEXT = `// Reading runs, and everything else asks.

@id("read")
permit (principal, action in [Action::"read_file", Action::"list_files", Action::"search_files"], resource);

@id("the-rest-asks")
@requireApproval
permit (principal, action, resource)
unless { action in [Action::"read_file", Action::"list_files", Action::"search_files"] };
`;

export function entriesOf(files: PolicyFile[], work: Work[]): Entry[] {
  const saved = files.map((file): Entry => {
    const { draft, setAside } = work.find(({ name }) => name === file.name) ?? {};
    return { name: file.name, file, setAside, draft: draft?.text === file.text ? undefined : draft };
  });
  return [...saved, ...work.filter(({ name, draft }) => draft && !files.some((file) => file.name === name))];
}
