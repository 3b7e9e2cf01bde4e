import { Page } from "@/components/Page";
import { PageTabs } from "@/components/PageTabs";
import { GrantList } from "./grants/GrantList";
import { Rules } from "./rules/Rules";
import "./PoliciesScreen.css";

export function PoliciesScreen({ defaultPolicy }: { defaultPolicy: string }) {
  return (
    <Page
      title="Policies"
      lead="What agents may do unasked, what needs you, and what is never allowed."
      isWide
      keepsScroll
    >
      <PageTabs
        label="Policies"
        screen="policies"
        tabs={[
          { value: "rules", label: "Rules", content: <Rules defaultPolicy={defaultPolicy} /> },
          { value: "grants", label: "Grants", content: <GrantList /> },
        ]}
      />
    </Page>
  );
}
