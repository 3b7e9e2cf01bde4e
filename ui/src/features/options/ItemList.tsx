import { type ReactNode, useRef } from "react";
import { flushSync } from "react-dom";
import { Button } from "@/components/Button";
import { capitalized } from "@/lib/format";
import { t } from "@/lib/text";
import "./ItemList.css";

type Props<Item> = {
  noun: string;
  items: Item[];
  blank: Item;
  onItems: (items: Item[]) => void;
  children: (item: Item, change: (changed: Partial<Item>) => void) => ReactNode;
};

export function ItemList<Item>({ noun, items, blank, onItems, children }: Props<Item>) {
  const addButton = useRef<HTMLButtonElement>(null);
  const list = useRef<HTMLDivElement>(null);

  function add() {
    flushSync(() => onItems([...items, blank]));
    list.current?.querySelector<HTMLElement>("fieldset:last-of-type .input")?.focus();
  }

  function remove(place: number) {
    onItems(items.toSpliced(place, 1));
    addButton.current?.focus();
  }

  return (
    <div className="stack" ref={list}>
      {items.map((item, place) => (
        <fieldset
          // biome-ignore lint/suspicious/noArrayIndexKey: an item has no identity but its place
          key={place}
          className="list-item framed stack"
          aria-label={`${capitalized(noun)} ${place + 1}`}
        >
          <div className="spread">
            <h3>
              {capitalized(noun)} {place + 1}
            </h3>
            <Button variant="quiet" onClick={() => remove(place)}>
              {t("Remove {{name}}", { name: noun })}
            </Button>
          </div>
          {children(item, (changed) => onItems(items.with(place, { ...item, ...changed })))}
        </fieldset>
      ))}
      <div className="actions">
        <Button ref={addButton} onClick={add}>
          {t("Add {{name}}", { name: noun })}
        </Button>
      </div>
    </div>
  );
}
