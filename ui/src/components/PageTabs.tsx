import * as Tabs from "@radix-ui/react-tabs";
import type { ReactNode } from "react";
import type { PageName } from "@/lib/screens";
import { setDraft, useDraft } from "@/lib/useDraft";
import "./Tabs.css";
import "./PageTabs.css";

type Props = {
  label: string;
  screen: PageName;
  tabs: { value: string; label: string; content: ReactNode }[];
};

/** Chooses the tab that a screen opens on. */
export const chooseTab = (screen: string, tab: string) => setDraft(`tab:${screen}`, tab, "session");

/** Coming back to the screen finds the tab that was left. */
export function PageTabs({ label, screen, tabs }: Props) {
  const [chosen, choose] = useDraft(`tab:${screen}`, tabs[0]?.value, "session");
  return (
    <Tabs.Root className={`page-tabs ${screen}`} value={chosen} onValueChange={choose}>
      <Tabs.List className="tab-list" aria-label={label}>
        {tabs.map((tab) => (
          <Tabs.Trigger key={tab.value} className="tab" value={tab.value}>
            {tab.label}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      {tabs.map(({ value, content }) => (
        <Tabs.Content key={value} value={value} tabIndex={-1}>
          {content}
        </Tabs.Content>
      ))}
    </Tabs.Root>
  );
}
