import * as Tabs from "@radix-ui/react-tabs";
import type { ReactNode } from "react";
import "./Tabs.css";
import "./PageTabs.css";

type Props = Pick<Tabs.TabsProps, "value" | "onValueChange"> & {
  label: string;
  className: string;
  tabs: { value: string; label: string; content: ReactNode }[];
};

/** Without a `value`, it starts at the first tab and keeps the choice itself. */
export function PageTabs({ label, className, tabs, ...choice }: Props) {
  return (
    <Tabs.Root className={`page-tabs ${className}`} defaultValue={tabs[0]?.value} {...choice}>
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
