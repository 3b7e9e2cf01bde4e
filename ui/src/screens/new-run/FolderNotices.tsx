import type { FolderOutlook } from "@/api/generated";
import { Button } from "@/components/Button";
import { Checkbox } from "@/components/Checkbox";
import { Notice } from "@/components/Notice";
import { VisibleText } from "@/components/VisibleText";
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
  const more = secrets.length > MOST_NAMED ? ` and ${secrets.length - MOST_NAMED} more` : "";
  return (
    <>
      {root && (
        <Notice
          tone="blue"
          title="This folder is part of a larger repository"
          action={<Button onClick={() => onFolder(root)}>Use the repository</Button>}
        >
          <p>On its own, its copy has no git history.</p>
        </Notice>
      )}
      {secrets.length > 0 && (
        <Notice tone="amber" title="The git history holds files that policy keeps from the agent">
          <p>
            <VisibleText text={secrets.slice(0, MOST_NAMED).join(", ")} />
            {more}
          </p>
          <Checkbox
            label="Copy the history anyway"
            hint="The agent can then read them there. Otherwise the copy has no history."
            checked={environment.with_history}
            onChecked={(with_history) => onChange({ with_history })}
          />
        </Notice>
      )}
      {hasImage && suggested && environment.image === null && (
        <Notice
          tone="blue"
          title="Another image may suit this project"
          action={<Button onClick={() => onChange({ image: suggested })}>Use {suggested}</Button>}
        >
          <p>As it is, the run gets {outlook.image}.</p>
        </Notice>
      )}
    </>
  );
}
