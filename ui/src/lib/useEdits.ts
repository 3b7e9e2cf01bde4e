import { useDraft } from "./useDraft";

/**
 * A form's fields. Only edits are held, so that saving does not undo what was changed elsewhere.
 * They outlive quitting, except for the `secrets`, which only outlive the screen.
 */
export function useEdits<Fields extends object>(
  form: string,
  saved: Fields,
  secrets: (keyof Fields)[] = [],
) {
  const [plain, setPlain] = useDraft<Partial<Fields>>(form, {});
  const [secret, setSecret] = useDraft<Partial<Fields>>(form, {}, "memory");
  const fields: Fields = { ...saved, ...plain, ...secret };

  const only = (edits: Partial<Fields>, keeps: (name: keyof Fields) => boolean) =>
    Object.fromEntries(
      Object.entries(edits).filter(([name]) => keeps(name as keyof Fields)),
    ) as Partial<Fields>;

  function change(changed: Partial<Fields>) {
    setPlain((edits) => only({ ...edits, ...changed }, (name) => !secrets.includes(name)));
    setSecret((edits) => only({ ...edits, ...changed }, (name) => secrets.includes(name)));
  }

  return {
    fields,
    isEdited: Object.keys({ ...plain, ...secret }).length > 0,
    change,
    bind: <Name extends keyof Fields>(name: Name) => ({
      value: fields[name],
      onValue: (value: Fields[Name]) => change({ [name]: value } as unknown as Partial<Fields>),
    }),
    /** Gives up the edits. With the fields that were `sent`, what was typed since then stays. */
    forget(sent?: Fields) {
      const newer = (edits: Partial<Fields>) =>
        only(edits, (name) => sent !== undefined && edits[name] !== sent[name]);
      setPlain(newer);
      setSecret(newer);
    },
  };
}
