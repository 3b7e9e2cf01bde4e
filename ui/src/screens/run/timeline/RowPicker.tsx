import { type KeyboardEvent, type ReactNode, useId } from "react";
import { focusDetails } from "../../../lib/focus";
import { useVirtualRows } from "../../../lib/useVirtualRows";
import "./RowPicker.css";

const PAGE_ROWS = 10;

type Props<Item> = {
  label: string;
  items: Item[];
  selected: number | undefined;
  rowHeight: (item?: Item) => number;
  onSelect: (item: Item) => void;
  children: (item: Item) => ReactNode;
};

/** A long, growing list with one tab stop. The arrow keys move the selection, and Enter leads to its details. */
export function RowPicker<Item>({ label, items, selected, rowHeight, onSelect, children }: Props<Item>) {
  const id = useId();
  const { scroller, contentProps, rows, scrollToRow } = useVirtualRows({
    count: items.length,
    rowHeight: (index) => rowHeight(items[index]),
    followEnd: true,
    kept: selected,
  });

  function move(event: KeyboardEvent) {
    if (event.key === "Enter" && selected !== undefined) return focusDetails();
    const last = items.length - 1;
    const targets: Record<string, number> = {
      ArrowUp: Math.max(0, (selected ?? items.length) - 1),
      ArrowDown: Math.min(last, (selected ?? last) + 1),
      PageUp: Math.max(0, (selected ?? last) - PAGE_ROWS),
      PageDown: Math.min(last, (selected ?? last) + PAGE_ROWS),
      Home: 0,
      End: last,
      Enter: last,
    };
    const target = targets[event.key] ?? -1;
    const item = items[target];
    if (!item) return;
    event.preventDefault();
    onSelect(item);
    scrollToRow(target);
  }

  return (
    <div
      ref={scroller}
      className="row-picker"
      role="listbox"
      tabIndex={0}
      aria-label={label}
      aria-activedescendant={selected === undefined ? undefined : `${id}-${selected}`}
      onKeyDown={move}
    >
      <div {...contentProps}>
        {rows.map(({ index, props }) => {
          const item = items[index];
          return (
            item && (
              // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the list keeps the focus and takes the keys
              <div
                key={index}
                id={`${id}-${index}`}
                className="row-picker-row"
                role="option"
                aria-selected={index === selected}
                aria-posinset={index + 1}
                aria-setsize={items.length}
                onClick={() => onSelect(item)}
                {...props}
              >
                {children(item)}
              </div>
            )
          );
        })}
      </div>
    </div>
  );
}
