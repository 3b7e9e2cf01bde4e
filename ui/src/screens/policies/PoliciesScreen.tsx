import { Page } from "@/components/Page";
import { PageTabs } from "@/components/PageTabs";
import { t } from "@/lib/text";
import { GrantList } from "./grants/GrantList";
import { Rules } from "./rules/Rules";
import "./PoliciesScreen.css";

export function PoliciesScreen({ defaultPolicy }: { defaultPolicy: string }) {
  return (
    <Page
      title={t("Policies")}
      lead={t("What agents may do unasked, what needs you, and what is never allowed.")}
      isWide
      keepsScroll
    >
      <PageTabs
        label={t("Policies")}
        screen="policies"
        tabs={[
          { value: "rules", label: t("Rules"), content: <Rules defaultPolicy={defaultPolicy} /> },
          { value: "grants", label: t("Grants"), content: <GrantList /> },
        ]}
      />
    </Page>
  );
}
