import type { UseQueryResult } from "@tanstack/react-query";
import type { FileDiff } from "@/api/generated";
import { ChangeBadge } from "@/components/ChangeBadge";
import { LineCounts } from "@/components/Marks";
import { QueryProblem } from "@/components/Notice";
import { t } from "@/lib/text";
import { AwaitedDiff, FileToggle } from "./CardParts";
import { Cards } from "./Cards";
import { CommentedDiff } from "./CommentedDiff";
import { type CardPlace, type Jump, LARGE_DIFF, useCard } from "./useCard";
import { useLayoutOf } from "./useLayout";

type Props = { run: string; query: UseQueryResult<FileDiff[]>; jump?: Jump };

export function SinceReview({ run, query, jump }: Props) {
  return (
    <>
      <QueryProblem query={query} />
      {query.isPending && <p className="muted">{t("Comparing the working copy…")}</p>}
      {query.data?.length === 0 && (
        <p className="muted">{t("Nothing has changed since your last review.")}</p>
      )}
      <Cards files={query.data ?? []} jump={jump}>
        {(file, card) => <SinceCard key={file.path} run={run} file={file} {...card} />}
      </Cards>
    </>
  );
}

type CardProps = CardPlace & { run: string; file: FileDiff };

function SinceCard({ run, file: { path, change, diff }, ...place }: CardProps) {
  const { card, wasSeen, choice, setOpen } = useCard(place);
  const layout = useLayoutOf(change);
  const lines = diff.added + diff.removed;
  const isSmall = lines <= LARGE_DIFF.lines && diff.text.length <= LARGE_DIFF.characters;
  const isOpen = choice ?? (place.mayStartOpen && isSmall);
  return (
    <article className="file" ref={card}>
      <div className="file-head row">
        <FileToggle path={path} isOpen={isOpen} onOpen={setOpen} />
        <ChangeBadge change={change} />
        <LineCounts {...diff} />
      </div>
      {isOpen && !wasSeen && <AwaitedDiff lines={lines} />}
      {isOpen && wasSeen && (
        <CommentedDiff run={run} path={path} diff={diff} layout={layout} newSideOnly />
      )}
    </article>
  );
}
