import { Page } from "@/components/Page";
import { PageTabs } from "@/components/PageTabs";
import { t } from "@/lib/text";
import { useDebounced } from "@/lib/useDebounced";
import { useDraft } from "@/lib/useDraft";
import { Decisions } from "./decisions/Decisions";
import { FilterBar } from "./FilterBar";
import { type FilterFields, toFilter } from "./filters";
import { Indexing } from "./Indexing";
import { Runs } from "./Runs";
import "./HistoryScreen.css";

const SEARCH_DELAY_MS = 180;

export function HistoryScreen() {
  const [typed, setTyped] = useDraft("history-search", "", "session");
  const [choices, setChoices] = useDraft<FilterFields>("history-filters", {}, "session");
  // Text that is being composed is searched too:
  // Korean keeps its last syllable open until the next key.
  const filter = toFilter(choices, useDebounced(typed, SEARCH_DELAY_MS));

  return (
    <Page title={t("History")} isWide keepsScroll>
      <div className="history-search stack-tight">
        <input
          className="input"
          type="search"
          data-first-focus
          aria-label={t("Search")}
          placeholder={t("Search prompts, commands and results, or paste a run's id")}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        <FilterBar choices={choices} onChoices={setChoices} />
        <Indexing />
      </div>
      <PageTabs
        label={t("Views of history")}
        screen="history"
        tabs={[
          { value: "runs", label: t("Runs"), content: <Runs filter={filter} /> },
          { value: "decisions", label: t("Decisions"), content: <Decisions filter={filter} /> },
        ]}
      />
    </Page>
  );
}
