import { Command, useCommandState } from "cmdk";
import { useEffect, useState } from "react";

export function PaletteInput({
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
        placeholder="Go to a screen or a run, or type a command"
        aria-activedescendant={optionId}
      />
    </Command.Input>
  );
}
