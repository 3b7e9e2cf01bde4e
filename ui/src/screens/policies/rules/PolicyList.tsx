import { Plus } from "lucide-react";
import { Button } from "../../../components/Button";
import { Badge } from "../../../components/Marks";
import { type Entry, entryTitle } from "./drafts";

type Props = {
  entries: Entry[];
  chosen?: string;
  defaultPolicy: string;
  onChoose: (name: string) => void;
  onNew: () => void;
};

export function PolicyList({ entries, chosen, defaultPolicy, onChoose, onNew }: Props) {
  return (
    <nav className="policy-list" aria-label="Policy files">
      {entries.map((entry) => (
        <button
          key={entry.name}
          type="button"
          className="policy-item"
          data-policy={entry.name}
          aria-current={entry.name === chosen}
          onClick={() => onChoose(entry.name)}
        >
          <span className="truncate">{entryTitle(entry)}</span>
          {entry.draft && <span className="small muted">Draft</span>}
          {entry.file?.problem && <Badge tone="red">Broken</Badge>}
          {entry.name === defaultPolicy && <Badge tone="blue">Default</Badge>}
        </button>
      ))}
      <Button onClick={onNew}>
        <Plus size={15} aria-hidden />
        New policy
      </Button>
    </nav>
  );
}
