import { Plus } from "lucide-react";
import { useCommandQuery } from "@/api/queries";
import { Button } from "@/components/Button";
import { Badge } from "@/components/Marks";
import { ProblemNotice } from "@/components/Notice";
import { t } from "@/lib/text";
import { useDraft } from "@/lib/useDraft";
import {
  afterMove,
  afterSave,
  type Entry,
  entriesOf,
  entryTitle,
  NEW_NAME,
  newText,
  type Work,
} from "./drafts";
import { PolicyPane } from "./PolicyPane";
import "./Rules.css";

export function Rules({ defaultPolicy }: { defaultPolicy: string }) {
  // No update announces a file that was edited outside.
  const files = useCommandQuery("policy_files", {}, { refetchInterval: 2000 });
  const [work, setWork] = useDraft<Work[]>("policy-drafts", []);
  // `pane` stays when a draft is saved under a new name, so that the editor keeps its cursor.
  const [chosen, setChosen] = useDraft(
    "policy-chosen",
    { name: defaultPolicy, pane: 0 },
    "session",
  );
  const choose = (name: string) =>
    name !== entry?.name && setChosen({ name, pane: chosen.pane + 1 });
  if (!files.data) return <ProblemNotice problem={files.error} />;

  const entries = entriesOf(files.data, work);
  const named = (wanted: string) => entries.find(({ name }) => name === wanted);
  const entry = named(chosen.name) ?? named(defaultPolicy) ?? entries[0];

  function change(name: string, changed: Partial<Work>) {
    setWork((all) => [
      ...all.filter((other) => other.name !== name),
      { name, ...all.find((other) => other.name === name), ...changed },
    ]);
  }

  function finishSave(from: string, to: string, text: string) {
    setWork((all) => afterSave(all, from, to, text));
    setChosen((current) => ({ ...current, name: to }));
  }

  function finishMove(from: string, to: string | null) {
    setWork((all) => afterMove(all, from, to));
    setChosen(({ pane }) =>
      to === null ? { name: defaultPolicy, pane: pane + 1 } : { name: to, pane },
    );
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
          key={chosen.pane}
          entry={entry}
          taken={files.data.map(({ name }) => name)}
          onChange={(changed) => change(entry.name, changed)}
          onSaved={(name, text) => finishSave(entry.name, name, text)}
          onMoved={(to) => finishMove(entry.name, to)}
        />
      )}
    </div>
  );
}

type Props = {
  entries: Entry[];
  chosen?: string;
  defaultPolicy: string;
  onChoose: (name: string) => void;
  onNew: () => void;
};

function PolicyList({ entries, chosen, defaultPolicy, onChoose, onNew }: Props) {
  return (
    <nav className="policy-list" aria-label={t("Policy files")}>
      {entries.map((entry) => (
        <button
          key={entry.name}
          type="button"
          className="policy-item row"
          data-policy={entry.name}
          aria-current={entry.name === chosen}
          onClick={() => onChoose(entry.name)}
        >
          <span className="truncate">{entryTitle(entry)}</span>
          {entry.draft && <span className="small muted">{t("Draft")}</span>}
          {entry.file?.problem && <Badge tone="red">{t("Broken")}</Badge>}
          {entry.name === defaultPolicy && <Badge tone="blue">{t("Default")}</Badge>}
        </button>
      ))}
      <Button onClick={onNew}>
        <Plus size={15} />
        {t("New policy")}
      </Button>
    </nav>
  );
}
