import { type ReactNode, useEffect, useState } from "react";
import type { FolderOutlook } from "@/api/generated";
import { refresh, useCommand } from "@/api/queries";
import { Button } from "@/components/Button";
import { Checkbox } from "@/components/Checkbox";
import { TextField } from "@/components/Field";
import { ProblemNotice } from "@/components/Notice";
import { t } from "@/lib/text";
import type { Environment } from "./environment";

/** Opens when one of its options comes into use, so that none applies unseen. */
export function MoreOptions({ inUse, children }: { inUse: boolean; children: ReactNode }) {
  const [isOpen, setIsOpen] = useState(inUse);
  useEffect(() => setIsOpen((wasOpen) => wasOpen || inUse), [inUse]);
  return (
    <details
      className="stack-details"
      open={isOpen}
      onToggle={(event) => setIsOpen(event.currentTarget.open)}
      onInvalid={() => setIsOpen(true)}
    >
      <summary className="muted">{t("More options")}</summary>
      <div className="stack">{children}</div>
    </details>
  );
}

type Props = {
  folder: string;
  outlook?: FolderOutlook;
  environment: Environment;
  onChange: (changed: Partial<Environment>) => void;
};

export function ContainerFields({ folder, outlook, environment, onChange }: Props) {
  const reset = useCommand("reset_home", () => refresh("folder_outlook"));
  return (
    <>
      <TextField
        label={t("Image")}
        hint={t("Remembered for this folder.")}
        placeholder={outlook?.image}
        value={environment.image ?? ""}
        onValue={(image) => onChange({ image: image || null })}
      />
      <Checkbox
        label={t("Keep the home for this folder")}
        hint={t("The next task starts with whatever this one installs or leaves there.")}
        checked={environment.keep_home ?? outlook?.keep_home ?? false}
        onChecked={(keep_home) => onChange({ keep_home })}
      />
      {outlook?.has_home && (
        <div className="actions">
          <Button disabled={reset.isPending} onClick={() => reset.mutate({ workspace: folder })}>
            {t("Reset the kept home")}
          </Button>
        </div>
      )}
      <ProblemNotice problem={reset.error} />
    </>
  );
}
