import * as Tabs from "@radix-ui/react-tabs";
import { Page } from "../../components/Page";
import { useDebounced } from "../../lib/useDebounced";
import { useDraft } from "../../lib/useDraft";
import { Decisions } from "./decisions/Decisions";
import { FilterBar } from "./FilterBar";
import { type Choices, toFilter } from "./filters";
import { Runs } from "./Runs";
import "../../components/Tabs.css";
import "./HistoryScreen.css";

const SEARCH_DELAY_MS = 180;

export function HistoryScreen() {
  const [tab, setTab] = useDraft("history-tab", "runs");
  const [typed, setTyped] = useDraft("history-search", "");
  const [choices, setChoices] = useDraft<Choices>("history-filters", {});
  // Text that is being composed is searched too: Korean keeps its last syllable open until the next key.
  const filter = toFilter(choices, useDebounced(typed, SEARCH_DELAY_MS));

  return (
    <Page title="History" isWide>
      <div className="history-search stack-tight">
        <input
          className="input"
          type="search"
          data-first-focus
          aria-label="Search"
          placeholder="Search prompts, commands and results"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        <FilterBar choices={choices} onChoices={setChoices} />
      </div>
      <Tabs.Root className="history" value={tab} onValueChange={setTab}>
        <Tabs.List className="tab-list" aria-label="Views of history">
          <Tabs.Trigger className="tab" value="runs">
            Runs
          </Tabs.Trigger>
          <Tabs.Trigger className="tab" value="decisions">
            Decisions
          </Tabs.Trigger>
        </Tabs.List>
        <Tabs.Content value="runs" tabIndex={-1}>
          <Runs filter={filter} />
        </Tabs.Content>
        <Tabs.Content value="decisions" tabIndex={-1}>
          <Decisions filter={filter} />
        </Tabs.Content>
      </Tabs.Root>
    </Page>
  );
}
