import type { Protection } from "@/api/generated";
import { Fact } from "@/components/Facts";
import { VisibleText } from "@/components/VisibleText";
import { engineText } from "@/lib/engineText";
import { t } from "@/lib/text";
import "./Protections.css";

/** Goes inside `Facts`. */
export function Protections({ protections }: { protections: Protection[] }) {
  return (
    <>
      <Points name={t("Guaranteed")} points={protections.filter(({ holds }) => holds)} />
      <Points name={t("Not guaranteed")} points={protections.filter(({ holds }) => !holds)} />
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
            <VisibleText text={engineText(text)} />
          </li>
        ))}
      </ul>
    </Fact>
  );
}
