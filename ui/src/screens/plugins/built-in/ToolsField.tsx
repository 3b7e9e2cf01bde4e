import { useQuery } from "@tanstack/react-query";
import type { ComponentProps } from "react";
import { PLUGINS, useCommandQuery } from "@/api/queries";
import { choicesOf, SelectOptions } from "@/components/Field";
import { NamesField } from "@/features/options/ListFields";
import { visible } from "@/lib/hiddenCharacters";
import { t } from "@/lib/text";
import "./ToolsField.css";

/**
 * Names can be typed, since a server's tools are only known once it has started,
 * or chosen from those that are known.
 */
export function ToolsField(props: Omit<ComponentProps<typeof NamesField>, "beside">) {
  const { label, items, onItems } = props;
  const tools = useCommandQuery("tools", {});
  const plugins = useQuery(PLUGINS);
  const known = new Set([
    ...(tools.data ?? []).map(({ name }) => name),
    ...(plugins.data ?? []).flatMap((plugin) => plugin.tools),
  ]);
  const unlisted = [...known].filter((name) => !items.includes(name)).sort();
  const picker = (
    <select
      className="input tool-picker"
      aria-label={t("Add to {{list}}", { list: label.toLowerCase() })}
      value=""
      onChange={(event) => onItems([...items, event.target.value])}
    >
      <option value="" disabled>
        {t("Add…")}
      </option>
      <SelectOptions options={choicesOf(unlisted, visible)} />
    </select>
  );
  return <NamesField {...props} beside={picker} />;
}
