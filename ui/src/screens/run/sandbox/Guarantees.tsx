import { Fact, Facts } from "../../../components/Facts";
import { VisibleText } from "../../../components/VisibleText";

export function Guarantees({ image }: { image: string }) {
  return (
    <Facts>
      <Fact name="Image">
        <code>
          <VisibleText text={image} />
        </code>
      </Fact>
      <Fact name="Guaranteed">
        <ul className="sandbox-points">
          <li>No network but through the gate, to hosts that policy or you allow.</li>
          <li>The system is read-only, and processes have no privileges.</li>
          <li>Memory, CPU and the number of processes are limited.</li>
          <li>Only two folders are mounted: the working copy and its own home.</li>
        </ul>
      </Fact>
      <Fact name="Not guaranteed">
        <ul className="sandbox-points">
          <li>It shares the host's kernel, so a flaw there could let a program out.</li>
          <li>An allowed host can receive anything in the working copy.</li>
        </ul>
      </Fact>
    </Facts>
  );
}
