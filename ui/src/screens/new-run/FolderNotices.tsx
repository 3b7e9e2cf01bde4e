import type { FolderOutlook } from "@/api/generated";
import { Button } from "@/components/Button";
import { Checkbox } from "@/components/Checkbox";
import { Notice } from "@/components/Notice";
import { VisibleText } from "@/components/VisibleText";
import { rich } from "@/lib/richText";
import { t } from "@/lib/text";
import type { Environment } from "./environment";

const MOST_NAMED = 5;

type Props = {
  outlook: FolderOutlook;
  environment: Environment;
  hasImage: boolean;
  onChange: (changed: Partial<Environment>) => void;
  onFolder: (folder: string) => void;
};

export function FolderNotices({ outlook, environment, hasImage, onChange, onFolder }: Props) {
  // A proposed set-up names its own image, and one offer is enough.
  const suggested = outlook.proposal?.image ? null : outlook.suggested_image;
  const { root, tracked_secrets: secrets } = outlook.repository;
  const named = <VisibleText text={secrets.slice(0, MOST_NAMED).join(", ")} />;
  const more = secrets.length - MOST_NAMED;
  return (
    <>
      {root && (
        <Notice
          tone="blue"
          title={t("This folder is part of a larger repository")}
          action={<Button onClick={() => onFolder(root)}>{t("Use the repository")}</Button>}
        >
          <p>{t("On its own, its copy has no git history.")}</p>
        </Notice>
      )}
      {secrets.length > 0 && (
        <Notice
          tone="amber"
          title={t("The git history holds files that policy keeps from the agent")}
        >
          <p>{more > 0 ? rich("{{named}} and {{more}} more", { named, more }) : named}</p>
          <Checkbox
            label={t("Copy the history anyway")}
            hint={t("The agent can then read them there. Otherwise the copy has no history.")}
            checked={environment.with_history}
            onChecked={(with_history) => onChange({ with_history })}
          />
        </Notice>
      )}
      {hasImage && suggested && environment.image === null && (
        <Notice
          tone="blue"
          title={t("Another image may suit this project")}
          action={
            <Button onClick={() => onChange({ image: suggested })}>
              {t("Use {{image}}", { image: suggested })}
            </Button>
          }
        >
          <p>{t("As it is, the run gets {{image}}.", { image: outlook.image })}</p>
        </Notice>
      )}
    </>
  );
}
