import { useQuery } from "@tanstack/react-query";
import { call } from "../../../api/transport";
import { ProblemNotice } from "../../../components/Notice";
import { useDraft } from "../../../lib/useDraft";
import { entriesOf, NEW_NAME, newText, type Work } from "./drafts";
import { PolicyList } from "./PolicyList";
import { PolicyPane } from "./PolicyPane";
import "./Rules.css";

export function Rules({ defaultPolicy }: { defaultPolicy: string }) {
  // No update announces a file that was edited outside.
  const files = useQuery({
    queryKey: ["policy_files"],
    queryFn: () => call("policy_files", {}),
    refetchInterval: 2000,
  });
  const [work, setWork] = useDraft<Work[]>("policy-drafts", []);
  const [chosen, choose] = useDraft("policy-chosen", defaultPolicy);
  if (!files.data) return <ProblemNotice problem={files.error} />;

  const entries = entriesOf(files.data, work);
  const named = (wanted: string) => entries.find(({ name }) => name === wanted);
  const entry = named(chosen) ?? named(defaultPolicy) ?? entries[0];

  function change(name: string, changed: Partial<Work>) {
    setWork((all) => [
      ...all.filter((other) => other.name !== name),
      { name, ...all.find((other) => other.name === name), ...changed },
    ]);
  }

  function startNew() {
    if (!named(NEW_NAME))
      change(NEW_NAME, { draft: { text: newText(files.data ?? []), base: "" } });
    choose(NEW_NAME);
  }

  return (
    <div className="rules">
      <PolicyList
        entries={entries}
        chosen={entry?.name}
        defaultPolicy={defaultPolicy}
        onChoose={choose}
        onNew={startNew}
      />
      {entry && (
        <PolicyPane
          key={entry.name}
          entry={entry}
          onChange={(changed) => change(entry.name, changed)}
          onSaved={choose}
        />
      )}
    </div>
  );
}
