import { Command, useCommandState } from "cmdk";
import { useEffect, useState } from "react";
import type { Overview } from "@/api/generated";
import { Dialog } from "@/components/Dialog";
import { ProblemNotice } from "@/components/Notice";
import { shortcutLabel } from "@/lib/shortcuts";
import { t } from "@/lib/text";
import { RunStatus } from "../runs/RunStatus";
import { type Entry, matching } from "./entries";
import { useEntries } from "./useEntries";
import type { Launcher } from "./useLauncher";
import "./Palette.css";

export function Palette({ overview, launcher }: { overview: Overview; launcher: Launcher }) {
  const [search, setSearch] = useState("");
  const { groups, isBusy, problem } = useEntries(overview, launcher);
  const found = matching(groups, search);
  return (
    <Dialog title={t("Command palette")} onClose={launcher.close} onGone={launcher.restoreFocus}>
      <Command
        className="palette"
        label={t("Search commands")}
        shouldFilter={false}
        vimBindings={false}
        loop
      >
        <PaletteInput search={search} onSearch={setSearch} />
        <Command.List
          className="palette-list"
          label={t("Commands")}
          aria-busy={isBusy}
          hidden={found.length === 0}
        >
          {found.map(({ heading, entries }) => (
            <Command.Group key={heading} heading={heading}>
              {entries.map((entry) => (
                <Item key={entry.id} entry={entry} onChoose={() => !isBusy && entry.choose()} />
              ))}
            </Command.Group>
          ))}
        </Command.List>
      </Command>
      <div className="palette-foot stack-tight">
        <ProblemNotice problem={problem} />
        <p className="small muted" role="status">
          {advice(isBusy, found.length > 0)}
        </p>
      </div>
    </Dialog>
  );
}

function advice(isBusy: boolean, hasMatches: boolean): string {
  if (isBusy) return t("Working…");
  return hasMatches
    ? t("↑ ↓ to move, Enter to choose, Esc to close")
    : t("Nothing matches. Older runs are in History.");
}

function Item({
  entry: { id, label, icon: Icon, run, shortcut },
  onChoose,
}: {
  entry: Entry;
  onChoose: () => void;
}) {
  return (
    <Command.Item className="palette-item row" value={id} onSelect={onChoose}>
      <Icon className="muted" size={16} />
      <span className="palette-label truncate">{label}</span>
      {run && (
        <span className="small muted">
          <RunStatus run={run} />
        </span>
      )}
      {shortcut && <kbd>{shortcutLabel(shortcut)}</kbd>}
    </Command.Item>
  );
}

function PaletteInput({
  search,
  onSearch,
}: {
  search: string;
  onSearch: (search: string) => void;
}) {
  // cmdk names the selected option to screen readers only once it has been moved to.
  const selected = useCommandState(({ value }) => value);
  const [optionId, setOptionId] = useState<string>();
  useEffect(() => {
    setOptionId(
      document.querySelector(`[cmdk-item][data-value="${CSS.escape(selected ?? "")}"]`)?.id,
    );
  }, [selected]);

  return (
    <Command.Input
      asChild
      // At once, so that no letter typed after the shortcut reaches the inbox's keys.
      autoFocus
      value={search}
      onValueChange={onSearch}
    >
      <input
        className="palette-input"
        placeholder={t("Go to a screen or a run, or type a command")}
        aria-activedescendant={optionId}
      />
    </Command.Input>
  );
}
