import { useState } from "react";
import { refresh, useCommand, useCommandQuery } from "@/api/queries";
import { Button } from "@/components/Button";
import { TextField } from "@/components/Field";
import { Form } from "@/components/Form";
import { ProblemNotice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { PathTicks, usePathTicks } from "@/features/folder/PathTicks";
import { plural, t } from "@/lib/text";

/** Offers the ignored files that the copy of a run at rest lacks. */
export function IncludeIgnored({ run }: { run: string }) {
  // An offer that cannot be made, as when the folder has gone, is simply not made.
  const { data: missing = [] } = useCommandQuery("ignored_files", { run });
  const ticks = usePathTicks(missing);
  const [another, setAnother] = useState("");
  const include = useCommand("include_in_run", () => {
    setAnother("");
    return refresh("ignored_files", "folder_outlook");
  });
  if (missing.length === 0 && include.isIdle) return null;
  const paths = [...new Set([...ticks.ticked, another.trim()])].filter(Boolean);

  return (
    <Section title={t("Ignored files")}>
      <Form
        className="stack-tight"
        isBusy={include.isPending}
        onSubmit={() => include.mutate({ run, paths })}
      >
        <p className="small muted" role="status">
          {include.isSuccess
            ? plural(
                include.variables.paths.length,
                "Added {{count}} path to the copy.",
                "Added {{count}} paths to the copy.",
              )
            : t("The copy lacks these, since git ignores them.")}{" "}
          {t("The folder remembers what you include.")}
        </p>
        {missing.length > 0 && <PathTicks {...ticks} />}
        <TextField
          label={t("Another path")}
          value={another}
          onValue={setAnother}
          beside={
            <Button type="submit" disabled={include.isPending || paths.length === 0}>
              {t("Include")}
            </Button>
          }
        />
        <ProblemNotice problem={include.error} />
      </Form>
    </Section>
  );
}
