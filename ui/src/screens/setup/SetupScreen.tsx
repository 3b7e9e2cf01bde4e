import { useCheckup } from "@/api/queries";
import { Page, Section } from "@/components/Page";
import { HealthChecks } from "@/features/health/HealthChecks";
import { ModelForm } from "@/features/model/ModelForm";
import { TourOffer } from "@/features/tour/TourOffer";
import { t } from "@/lib/text";

export function SetupScreen() {
  const lacksDocker = useCheckup().data?.some(
    ({ name, health }) => name === "Docker" && health !== "good",
  );
  return (
    <Page
      title={t("Welcome to Paddock")}
      lead={t(
        "Paddock runs an AI agent on a copy of your project, inside limits that you set, and asks you when it needs more.",
      )}
    >
      <TourOffer lacksDocker={lacksDocker} />
      <HealthChecks title={t("1. Check Docker")} only="Docker" />
      <Section title={t("2. Connect a model")}>
        <ModelForm />
      </Section>
    </Page>
  );
}
