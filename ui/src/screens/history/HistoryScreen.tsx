import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { History, SearchX } from "lucide-react";
import { useState } from "react";
import { call } from "../../api/transport";
import { Button } from "../../components/Button";
import { EmptyState } from "../../components/EmptyState";
import { ProblemNotice } from "../../components/Notice";
import { Page } from "../../components/Page";
import { pageHref } from "../../lib/route";
import { useDraft } from "../../lib/useDraft";
import { RunTable } from "./RunTable";

const PAGE_SIZE = 50;

export function HistoryScreen() {
  const [typed, setTyped] = useDraft("history-search", "");
  const [page, setPage] = useState(0);
  const search = typed.trim();
  const end = (page + 1) * PAGE_SIZE;
  const {
    data: runs,
    error,
    refetch,
  } = useQuery({
    queryKey: ["search", search, end],
    // One more than is shown tells whether there is another page.
    queryFn: () => call("search", { filter: { text: search }, limit: end + 1 }),
    placeholderData: keepPreviousData,
  });

  return (
    <Page title="History" isWide>
      <input
        className="input"
        type="search"
        data-first-focus
        aria-label="Search"
        placeholder="Search runs"
        value={typed}
        onChange={(event) => {
          setTyped(event.target.value);
          setPage(0);
        }}
      />
      <ProblemNotice problem={error} action={<Button onClick={() => refetch()}>Try again</Button>} />
      {runs?.length === 0 &&
        (search ? (
          <EmptyState icon={SearchX} title="No run matches">
            Nothing was found for “{search}”. Try fewer words.
          </EmptyState>
        ) : (
          <EmptyState icon={History} title="No runs yet">
            Every run is kept here, with what it did and what it cost. <a href={pageHref("new")}>Start one</a>.
          </EmptyState>
        ))}
      {runs && runs.length > 0 && <RunTable runs={runs.slice(end - PAGE_SIZE, end)} />}
      {runs && (page > 0 || runs.length > end) && (
        <div className="spread">
          <Button disabled={page === 0} onClick={() => setPage(page - 1)}>
            Newer
          </Button>
          <span className="muted">Page {page + 1}</span>
          <Button disabled={runs.length <= end} onClick={() => setPage(page + 1)}>
            Older
          </Button>
        </div>
      )}
    </Page>
  );
}
