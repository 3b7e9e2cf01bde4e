import { Fragment, type ReactNode, useRef, useState } from "react";
import type { Options } from "@/api/generated";
import { useOptions, useSaveOptions } from "@/api/options";
import { Button, SubmitButton } from "@/components/Button";
import { Form } from "@/components/Form";
import { ProblemNotice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { t } from "@/lib/text";
import { useDraft } from "@/lib/useDraft";

type Props<Name extends keyof Options> = {
  section: Name;
  title: string;
  lead: string;
  /** Turns what was typed into what is saved. */
  tidy?: (value: Options[Name]) => Options[Name];
  children: (value: Options[Name], setValue: (value: Options[Name]) => void) => ReactNode;
};

const MAY_HOLD_KEYS: (keyof Options)[] = ["search", "telemetry"];

export function OptionsForm<Name extends keyof Options>({
  section,
  title,
  lead,
  tidy,
  children,
}: Props<Name>) {
  const options = useOptions();
  const [draft, setDraft] = useDraft<{ value: Options[Name] } | null>(
    `options:${section}`,
    null,
    MAY_HOLD_KEYS.includes(section) ? "memory" : "disk",
  );
  // What was typed during the save stays.
  const sent = useRef(draft);
  const save = useSaveOptions(() =>
    setDraft((current) => (current === sent.current ? null : current)),
  );
  // A field may hold text that cannot be read, and so is not in the draft.
  // Reverting starts the fields afresh.
  const [reverts, setReverts] = useState(0);
  if (!options.data)
    return (
      options.error && (
        <Section title={title}>
          <p className="card muted">{t("Shown once the configuration can be read.")}</p>
        </Section>
      )
    );
  const value = draft ? draft.value : options.data[section];

  function submit() {
    sent.current = draft;
    save.mutate(() => (draft ? { [section]: tidy ? tidy(value) : value } : {}));
  }

  function edit(typed: Options[Name]) {
    setDraft({ value: typed });
    if (save.isError) save.reset();
  }

  function revert() {
    setDraft(null);
    setReverts(reverts + 1);
    save.reset();
  }

  return (
    <Section title={title}>
      <Form className="card stack" isBusy={save.isPending} onSubmit={submit}>
        <p className="muted">{lead}</p>
        <Fragment key={reverts}>{children(value, edit)}</Fragment>
        <ProblemNotice problem={save.error} />
        <div className="actions">
          <SubmitButton>{t("Save {{section}}", { section: title.toLowerCase() })}</SubmitButton>
          {draft && <Button onClick={revert}>{t("Revert")}</Button>}
          <span className="muted" role="status">
            {draft ? t("Not saved yet") : save.isSuccess && t("Saved")}
          </span>
        </div>
      </Form>
    </Section>
  );
}
