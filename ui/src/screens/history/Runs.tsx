import { keepPreviousData } from "@tanstack/react-query";
import { History, SearchX } from "lucide-react";
import { useEffect } from "react";
import type { Filter } from "@/api/generated";
import { refreshRuns, useCommand, useCommandQuery } from "@/api/queries";
import { EmptyState } from "@/components/EmptyState";
import { ProblemNotice, QueryProblem } from "@/components/Notice";
import { Pager } from "@/components/Pager";
import { focusScreen } from "@/lib/focus";
import { rich } from "@/lib/richText";
import { pageHref } from "@/lib/route";
import { t } from "@/lib/text";
import { isFiltered } from "./filters";
import { RunTable } from "./RunTable";
import { usePerFilter } from "./usePerFilter";

const PAGE_SIZE = 50;

export function Runs({ filter }: { filter: Filter }) {
  const [page, setPage] = usePerFilter("history-page", filter, 0);
  const end = (page + 1) * PAGE_SIZE;
  // One more than is shown tells whether there is another page.
  const search = useCommandQuery(
    "search",
    { filter, limit: end + 1 },
    { placeholderData: keepPreviousData },
  );
  const { data: runs, isFetching } = search;
  // The last page's only run may have been deleted.
  const isPastEnd = page > 0 && runs && !isFetching && runs.length <= end - PAGE_SIZE;
  useEffect(() => {
    if (isPastEnd) setPage(page - 1);
  });
  const remove = useCommand("delete_run", () => refreshRuns().then(focusScreen));

  return (
    <div className="stack">
      <QueryProblem query={search} />
      <ProblemNotice problem={remove.error} />
      {runs?.length === 0 &&
        (isFiltered(filter) ? (
          <EmptyState icon={SearchX} title={t("No run matches")}>
            {t("Try fewer words or fewer filters.")}
          </EmptyState>
        ) : (
          <EmptyState icon={History} title={t("No runs yet")}>
            {rich(
              "Every run is kept here, with what it did and what it cost. <link>Start one</link>.",
              { link: (text) => <a href={pageHref("new")}>{text}</a> },
            )}
          </EmptyState>
        ))}
      {runs && runs.length > 0 && (
        <RunTable
          runs={runs.slice(end - PAGE_SIZE, end)}
          text={filter.text}
          onDelete={(run) => remove.mutate({ run })}
        />
      )}
      {runs && <Pager page={page} hasOlder={runs.length > end} onPage={setPage} />}
    </div>
  );
}
