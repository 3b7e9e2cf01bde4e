import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { FileChange } from "@/api/generated";
import { call } from "@/api/transport";
import { Notice } from "@/components/Notice";
import { VisibleCode, VisibleText } from "@/components/VisibleText";
import { fingerprint } from "@/lib/fingerprint";
import { runHref } from "@/lib/route";
import { plural, t } from "@/lib/text";

/** What other runs do changes nothing in this one's review, so it is asked for now and then. */
const ASK_EVERY_MS = 15_000;
const MOST_NAMED_PATHS = 3;
const MOST_CHARACTERS = 60;

export function Overlaps({ run, files }: { run: string; files: FileChange[] }) {
  const undelivered = files.filter((file) => !file.on_branch).map(({ path }) => path);
  const { data: overlaps = [] } = useQuery({
    queryKey: ["overlaps", run, fingerprint(undelivered.join("\0"))],
    queryFn: () => call("overlaps", { run }),
    enabled: undelivered.length > 0,
    placeholderData: keepPreviousData,
    refetchInterval: ASK_EVERY_MS,
    gcTime: 0,
  });
  if (undelivered.length === 0 || overlaps.length === 0) return null;

  return (
    <Notice
      tone="blue"
      title={
        overlaps.length === 1
          ? t("Another run changes the same files")
          : t("Other runs change the same files")
      }
    >
      <ul className="plain-list">
        {overlaps.map(({ run: other, name, paths }) => (
          <li key={other}>
            <a href={runHref(other, "changes")}>
              <VisibleText text={shortened(name)} />
            </a>
            : <VisibleCode text={paths.slice(0, MOST_NAMED_PATHS).join(", ")} />
            {paths.length > MOST_NAMED_PATHS &&
              ` ${plural(paths.length - MOST_NAMED_PATHS, "and {{count}} more file", "and {{count}} more files")}`}
          </li>
        ))}
      </ul>
    </Notice>
  );
}

const shortened = (name: string) =>
  name.length > MOST_CHARACTERS ? `${name.slice(0, MOST_CHARACTERS)}…` : name;
