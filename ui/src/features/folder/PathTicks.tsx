import { useState } from "react";
import { Checkbox } from "@/components/Checkbox";
import { visible } from "@/lib/hiddenCharacters";
import { withListed } from "@/lib/lists";
import { t } from "@/lib/text";
import "./PathTicks.css";

/** Every path is ticked until someone says otherwise. */
export function usePathTicks(paths: string[]) {
  const [unticked, setUnticked] = useState<string[]>([]);
  return {
    paths,
    ticked: paths.filter((path) => !unticked.includes(path)),
    tick: (path: string, isTicked: boolean) => setUnticked(withListed(unticked, path, !isTicked)),
  };
}

export function PathTicks({ paths, ticked, tick }: ReturnType<typeof usePathTicks>) {
  return (
    <fieldset className="path-ticks mono" aria-label={t("Ignored files")}>
      {paths.map((path) => (
        <Checkbox
          key={path}
          label={visible(path)}
          checked={ticked.includes(path)}
          onChecked={(isTicked) => tick(path, isTicked)}
        />
      ))}
    </fieldset>
  );
}
