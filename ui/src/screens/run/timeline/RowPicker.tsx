import { type KeyboardEvent, type ReactNode, useEffect, useId } from "react";
import { focusDetails } from "@/lib/focus";
import { useVirtualRows } from "@/lib/useVirtualRows";
import "./RowPicker.css";

const PAGE_ROWS = 10;

type Props = {
  label: string;
  count: number;
  selected: number | undefined;
  rowHeight: (row: number) => number;
  /** Without it, the rows can only be read. */
  onSelect?: (row: number) => void;
  children: (row: number) => ReactNode;
};

/**
 * A long, growing list with one tab stop.
 * The arrow keys move the selection, and Enter leads to its details.
 */
export function RowPicker({ label, count, selected, rowHeight, onSelect, children }: Props) {
  const id = useId();
  const { scroller, contentProps, rows, scrollToRow } = useVirtualRows({
    count,
    rowHeight,
    followEnd: true,
    kept: selected,
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: after opening, the reader scrolls
  useEffect(() => {
    if (selected !== undefined) scrollToRow(selected, "center");
  }, []);

  function move(event: KeyboardEvent) {
    if (event.key === "Enter" && selected !== undefined) return focusDetails();
    const last = count - 1;
    const targets: Record<string, number> = {
      ArrowUp: Math.max(0, (selected ?? count) - 1),
      ArrowDown: Math.min(last, (selected ?? last) + 1),
      PageUp: Math.max(0, (selected ?? last) - PAGE_ROWS),
      PageDown: Math.min(last, (selected ?? last) + PAGE_ROWS),
      Home: 0,
      End: last,
      Enter: last,
    };
    const target = targets[event.key] ?? -1;
    if (target < 0 || !onSelect) return;
    event.preventDefault();
    onSelect(target);
    scrollToRow(target);
  }

  return (
    <div
      ref={scroller}
      className="row-picker scroll-pane"
      role="listbox"
      tabIndex={0}
      aria-label={label}
      aria-activedescendant={selected === undefined ? undefined : `${id}-${selected}`}
      aria-disabled={!onSelect}
      onKeyDown={move}
    >
      <div {...contentProps}>
        {rows.map(({ index, props }) => (
          // biome-ignore lint/a11y/useFocusableInteractive: the list holds the focus
          // biome-ignore lint/a11y/useKeyWithClickEvents: the list hears the keys
          <div
            key={index}
            id={`${id}-${index}`}
            className="row-picker-row"
            role="option"
            aria-selected={index === selected}
            aria-posinset={index + 1}
            aria-setsize={count}
            onClick={() => onSelect?.(index)}
            {...props}
          >
            {children(index)}
          </div>
        ))}
      </div>
    </div>
  );
}
