import type { Protection, Setup } from "../../../api/generated";
import { Fact, Facts } from "../../../components/Facts";
import { Protections } from "../../../features/sandbox/Protections";
import { PlaceFacts } from "../PlaceFacts";

export function Guarantees({ setup, protections }: { setup: Setup; protections: Protection[] }) {
  return (
    <Facts>
      <PlaceFacts setup={setup} />
      <Protections protections={protections} />
      {protections.length === 0 && (
        <Fact name="Guaranteed">Stated once the sandbox has started</Fact>
      )}
    </Facts>
  );
}
