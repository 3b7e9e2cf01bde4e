import type { Search, SearchProvider } from "../../api/generated";
import { FieldRow, SelectField, TextField } from "../../components/Field";
import { OptionsForm } from "../../components/options/OptionsForm";

const PROVIDERS: { provider: SearchProvider; label: string }[] = [
  { provider: "searxng", label: "SearXNG" },
  { provider: "brave", label: "Brave" },
  { provider: "tavily", label: "Tavily" },
];

/** Starts empty, so that one provider's key is not sent to another. */
function blankSearch(chosen: string): Search | null {
  const provider = PROVIDERS.find((candidate) => candidate.provider === chosen)?.provider;
  return provider ? { provider, base_url: null, api_key_env: null } : null;
}

export function SearchForm() {
  return (
    <OptionsForm
      section="search"
      title="Web search"
      lead="Gives the agent the web_search tool. Queries are sent from this computer, outside the sandbox."
    >
      {(search, set) => (
        <FieldRow>
          <SelectField
            label="Search provider"
            value={search?.provider ?? ""}
            onValue={(chosen) => set(blankSearch(chosen))}
          >
            <option value="">None</option>
            {PROVIDERS.map(({ provider, label }) => (
              <option key={provider} value={provider}>
                {label}
              </option>
            ))}
          </SelectField>
          {search && (
            <>
              <TextField
                label="Search address"
                required={search.provider === "searxng"}
                placeholder={search.provider === "searxng" ? "https://search.example.com" : "The provider's own"}
                value={search.base_url ?? ""}
                onValue={(typed) => set({ ...search, base_url: typed.trim() || null })}
              />
              <TextField
                label="Search key variable"
                hint="The environment variable that holds the key."
                value={search.api_key_env ?? ""}
                onValue={(typed) => set({ ...search, api_key_env: typed.trim() || null })}
              />
            </>
          )}
        </FieldRow>
      )}
    </OptionsForm>
  );
}
