import { visible } from "@/lib/hiddenCharacters";
import { t } from "@/lib/text";
import type { PathCompletion } from "./usePathCompletion";
import "./PathList.css";

const reveal = (option: HTMLElement | null) => void option?.scrollIntoView({ block: "nearest" });

export function PathList({ completion }: { completion: PathCompletion }) {
  const { listId, optionId, paths, active, choose } = completion;
  if (paths.length === 0) return null;
  return (
    <div
      id={listId}
      className="path-list framed"
      role="listbox"
      aria-label={t("Paths")}
      tabIndex={-1}
      // The focus stays in the text.
      onMouseDown={(event) => event.preventDefault()}
    >
      {paths.map((path, index) => (
        // biome-ignore lint/a11y/useKeyWithClickEvents: the text area hears the keys
        <div
          key={path}
          id={optionId(index)}
          ref={index === active ? reveal : undefined}
          className="path-option mono truncate truncate-start"
          role="option"
          aria-selected={index === active}
          tabIndex={-1}
          onClick={() => choose(path)}
        >
          <bdi>{visible(path)}</bdi>
        </div>
      ))}
    </div>
  );
}
