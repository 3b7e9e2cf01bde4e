import { useCheckup } from "@/api/queries";
import { Page, Section } from "@/components/Page";
import { HealthChecks } from "@/features/health/HealthChecks";
import { ModelForm } from "@/features/model/ModelForm";
import { TourOffer } from "@/features/tour/TourOffer";

export function SetupScreen() {
  const lacksDocker = useCheckup().data?.some(
    ({ name, health }) => name === "Docker" && health !== "good",
  );
  return (
    <Page
      title="Welcome to Paddock"
      lead={
        "Paddock runs an AI agent on a copy of your project, inside limits that you set, " +
        "and asks you when it needs more."
      }
    >
      <TourOffer lacksDocker={lacksDocker} />
      <HealthChecks title="1. Check Docker" only="Docker" />
      <Section title="2. Connect a model">
        <ModelForm />
      </Section>
    </Page>
  );
}
