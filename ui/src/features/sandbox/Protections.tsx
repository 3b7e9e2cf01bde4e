import type { Protection } from "@/api/generated";
import { Fact } from "@/components/Facts";
import { VisibleText } from "@/components/VisibleText";
import "./Protections.css";

/** Goes inside `Facts`. */
export function Protections({ protections }: { protections: Protection[] }) {
  return (
    <>
      <Points name="Guaranteed" points={protections.filter(({ holds }) => holds)} />
      <Points name="Not guaranteed" points={protections.filter(({ holds }) => !holds)} />
    </>
  );
}

function Points({ name, points }: { name: string; points: Protection[] }) {
  if (points.length === 0) return null;
  return (
    <Fact name={name}>
      <ul className="protections">
        {points.map(({ text }) => (
          <li key={text}>
            <VisibleText text={text} />
          </li>
        ))}
      </ul>
    </Fact>
  );
}
