import type { LinePart } from "@/api/generated";
import { Badge } from "@/components/Marks";
import { VisibleCode } from "@/components/VisibleText";
import { t } from "@/lib/text";

/** How each command of a shell line ended. The line's own status is only that of its last. */
export function LineParts({ parts }: { parts: LinePart[] }) {
  return (
    <ol className="plain-list stack-tight">
      {parts.map(({ command, status, failed }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a part is known by its place
        <li key={index} className="spread" data-failed={failed}>
          <VisibleCode className="verbatim" text={command} />
          <Badge tone={failed ? "red" : "grey"}>
            {failed ? t("failed, exit {{status}}", { status }) : t("exit {{status}}", { status })}
          </Badge>
        </li>
      ))}
    </ol>
  );
}
