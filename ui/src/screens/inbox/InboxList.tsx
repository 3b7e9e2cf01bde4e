import { type KeyboardEvent, type Ref, useEffect } from "react";
import { Badge } from "../../components/Marks";
import { visible } from "../../lib/hiddenCharacters";
import { runName } from "../../lib/runName";
import { isEditable } from "../../lib/tools";
import type { InboxItem } from "./inboxItems";
import { type InboxAction, inboxAction } from "./inboxKeys";

const SUBJECT_CHARACTERS = 200;
const optionId = (id: string) => `inbox-${id}`;

type Props = {
  items: InboxItem[];
  selected?: string;
  ref: Ref<HTMLDivElement>;
  onSelect: (index: number) => void;
  onAction: (action: InboxAction) => void;
};

/** The keys are heard here alone, and it holds no field. It stays while empty, to keep the focus between requests. */
export function InboxList({ items, selected, ref, onSelect, onAction }: Props) {
  useEffect(() => {
    if (selected) document.getElementById(optionId(selected))?.scrollIntoView({ block: "nearest" });
  }, [selected]);

  const asked = items.find(({ id }) => id === selected)?.approval;

  function onKeyDown(event: KeyboardEvent) {
    const action = inboxAction(event.nativeEvent);
    if (!action) return;
    event.preventDefault();
    onAction(action);
  }

  return (
    <div className={selected ? "inbox-side" : "visually-hidden"}>
      <div
        ref={ref}
        className="inbox-list"
        role="listbox"
        aria-label="Inbox"
        aria-activedescendant={selected && optionId(selected)}
        aria-describedby="inbox-keys"
        tabIndex={0}
        data-first-focus
        onKeyDown={onKeyDown}
      >
        {items.map(({ id, subject, run, approval }, index) => (
          // biome-ignore lint/a11y/useFocusableInteractive lint/a11y/useKeyWithClickEvents: the list holds the focus and hears the keys
          <div
            key={id}
            id={optionId(id)}
            className="inbox-item"
            role="option"
            aria-selected={id === selected}
            onClick={() => onSelect(index)}
          >
            <p className="spread">
              <span className={approval ? "truncate mono" : "truncate"}>
                {visible(subject.slice(0, SUBJECT_CHARACTERS))}
              </span>
              {!approval && <Badge tone="grey">Paused</Badge>}
            </p>
            <p className="truncate small muted">{run && runName(run)}</p>
          </div>
        ))}
      </div>
      <p id="inbox-keys" className="inbox-keys small muted">
        <span>
          <kbd>j</kbd> <kbd>k</kbd> move
        </span>
        <span>
          <kbd>a</kbd> approve
        </span>
        <span>
          <kbd>d</kbd> <kbd>Enter</kbd> deny
        </span>
        {(!asked || isEditable(asked)) && (
          <span>
            <kbd>e</kbd> edit
          </span>
        )}
      </p>
    </div>
  );
}
