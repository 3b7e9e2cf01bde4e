import * as Tabs from "@radix-ui/react-tabs";
import { Page } from "../../components/Page";
import { GrantList } from "./grants/GrantList";
import { Rules } from "./rules/Rules";
import "../../components/Tabs.css";
import "./PoliciesScreen.css";

export function PoliciesScreen({ defaultPolicy }: { defaultPolicy: string }) {
  return (
    <Page title="Policies" lead="What agents may do unasked, what needs you, and what is never allowed." isWide>
      <Tabs.Root className="policies" defaultValue="rules">
        <Tabs.List className="tab-list" aria-label="Policies">
          <Tabs.Trigger className="tab" value="rules">
            Rules
          </Tabs.Trigger>
          <Tabs.Trigger className="tab" value="grants">
            Grants
          </Tabs.Trigger>
        </Tabs.List>
        <Tabs.Content className="policies-pane" value="rules" tabIndex={-1}>
          <Rules defaultPolicy={defaultPolicy} />
        </Tabs.Content>
        <Tabs.Content className="policies-pane" value="grants" tabIndex={-1}>
          <GrantList />
        </Tabs.Content>
      </Tabs.Root>
    </Page>
  );
}
