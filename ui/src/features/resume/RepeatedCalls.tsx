import type { RepeatedCall } from "../../api/generated";
import { ScrollBox } from "../../components/ScrollBox";
import { VisibleText } from "../../components/VisibleText";
import "./RepeatedCalls.css";

export function RepeatedCalls({ calls }: { calls: RepeatedCall[] }) {
  return (
    <ScrollBox label="Repeated calls" className="repeated-calls stack-tight mono">
      {calls.map(({ tool, input, result }, place) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a cycle may hold the same call twice
        <div key={place}>
          <p>
            <strong>
              <VisibleText text={tool} />
            </strong>{" "}
            <VisibleText text={input} />
          </p>
          <p className="muted">
            Result: <VisibleText text={result} />
          </p>
        </div>
      ))}
    </ScrollBox>
  );
}
