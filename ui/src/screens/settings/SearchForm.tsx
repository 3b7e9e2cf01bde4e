import type { Search, SearchProvider } from "@/api/generated";
import { choicesFrom, FieldRow, SelectField, TextField } from "@/components/Field";
import { OptionsForm } from "@/features/options/OptionsForm";
import { addressFault, variableFault } from "@/lib/faults";
import { t } from "@/lib/text";

const PROVIDERS = choicesFrom<SearchProvider | "">({
  "": t("None"),
  searxng: "SearXNG",
  brave: "Brave",
  tavily: "Tavily",
});

/** Starts empty, so that one provider's key is not sent to another. */
const blankSearch = (provider: SearchProvider): Search => ({
  provider,
  base_url: null,
  api_key_env: null,
});

export function SearchForm() {
  return (
    <OptionsForm
      section="search"
      title={t("Web search")}
      lead={t(
        "Gives the agent the web_search tool. Queries are sent from this computer, outside the sandbox.",
      )}
    >
      {(search, set) => (
        <FieldRow>
          <SelectField
            label={t("Search provider")}
            options={PROVIDERS}
            value={search?.provider ?? ""}
            onValue={(provider) => set(provider ? blankSearch(provider) : null)}
          />
          {search && (
            <>
              <TextField
                label={t("Search address")}
                required={search.provider === "searxng"}
                placeholder={
                  search.provider === "searxng"
                    ? "https://search.example.com"
                    : t("The provider's own")
                }
                fault={addressFault(search.base_url ?? "")}
                value={search.base_url ?? ""}
                onValue={(typed) => set({ ...search, base_url: typed.trim() || null })}
              />
              <TextField
                label={t("Search key variable")}
                hint={t("The environment variable that holds the key.")}
                fault={variableFault(search.api_key_env ?? "")}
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
