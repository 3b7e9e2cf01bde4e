import { useState } from "react";

/** Only edits are held, so that saving does not undo what was changed elsewhere. */
export function useEdits<Name extends string>(saved: Record<Name, string>) {
  const [edits, setEdits] = useState<Partial<Record<Name, string>>>({});
  const fields: Record<Name, string> = { ...saved, ...edits };
  return {
    fields,
    isEdited: Object.keys(edits).length > 0,
    bind: (name: Name) => ({
      value: fields[name],
      onValue: (value: string) => setEdits({ ...edits, [name]: value }),
    }),
    forget: () => setEdits({}),
  };
}
