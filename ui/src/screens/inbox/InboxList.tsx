import { type Ref, useEffect } from "react";
import type { Approval } from "@/api/generated";
import { Keys } from "@/components/Keys";
import { Badge } from "@/components/Marks";
import { wordingOf } from "@/features/approval/wording";
import { runName } from "@/features/runs/status";
import { isPlainCall } from "@/features/sandbox/tools";
import { visible } from "@/lib/hiddenCharacters";
import { shortcutLabel } from "@/lib/shortcuts";
import { t } from "@/lib/text";
import type { InboxItem } from "./inboxItems";

const SUBJECT_CHARACTERS = 200;
const optionId = (id: string) => `inbox-${id}`;
const isInWords = ({ preview }: Approval) => preview.kind === "question";

type Props = {
  items: InboxItem[];
  selected?: string;
  ref: Ref<HTMLDivElement>;
  onSelect: (index: number) => void;
};

/** It stays while empty, to keep the focus between requests. */
export function InboxList({ items, selected, ref, onSelect }: Props) {
  useEffect(() => {
    if (selected) document.getElementById(optionId(selected))?.scrollIntoView({ block: "nearest" });
  }, [selected]);

  const asked = items.find(({ id }) => id === selected)?.approval;

  return (
    <div className={selected ? "inbox-side" : "visually-hidden"}>
      <div
        ref={ref}
        className="inbox-list"
        role="listbox"
        aria-label={t("Inbox")}
        aria-activedescendant={selected && optionId(selected)}
        aria-describedby="inbox-keys"
        tabIndex={0}
        data-first-focus
      >
        {items.map(({ id, subject, run, approval, isGone }, index) => (
          // biome-ignore lint/a11y/useFocusableInteractive: the list holds the focus
          // biome-ignore lint/a11y/useKeyWithClickEvents: the screen hears the keys
          <div
            key={id}
            id={optionId(id)}
            className="inbox-item"
            role="option"
            aria-selected={id === selected}
            onClick={() => onSelect(index)}
          >
            <p className="spread">
              <span className={!approval || isInWords(approval) ? "truncate" : "truncate mono"}>
                {visible(subject.slice(0, SUBJECT_CHARACTERS))}
              </span>
              {!approval && <Badge tone="grey">{t("Paused")}</Badge>}
              {isGone && <Badge tone="grey">{t("Closed")}</Badge>}
            </p>
            <p className="truncate small muted">{run && runName(run)}</p>
          </div>
        ))}
      </div>
      <dl id="inbox-keys" className="inbox-keys small muted">
        <Keys action={t("Move")} keys={["j", "k"]} />
        {asked && <AnswerKeys approval={asked} />}
      </dl>
    </div>
  );
}

function AnswerKeys({ approval }: { approval: Approval }) {
  const { approve, deny } = wordingOf(approval);
  return (
    <>
      {isInWords(approval) && <Keys action={t("Write an answer")} keys={["e"]} />}
      <Keys action={approve} keys={[shortcutLabel("Enter")]} />
      {!isInWords(approval) && (
        <Keys action={t("Always allow")} keys={[shortcutLabel("Shift+Enter")]} />
      )}
      <Keys action={deny} keys={["d", "Enter"]} />
      {isPlainCall(approval) && <Keys action={t("Edit")} keys={["e"]} />}
    </>
  );
}
