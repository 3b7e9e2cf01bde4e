import { type Place, SANDBOX_KINDS } from "@/api/generated";
import { visible } from "@/lib/hiddenCharacters";

export const kindOf = ({ kind }: { kind: string }) =>
  SANDBOX_KINDS.find(({ name }) => name === kind);

/** The folder that a run changes directly, or null if it works on a copy. */
export const folderInPlace = (place: Place) => place.in_place ?? null;

export function placeName(place: Place): string {
  const kind = kindOf(place);
  const target = kind?.fields[0] && place[kind.fields[0].name];
  return visible([kind?.noun ?? place.kind, target].filter(Boolean).join(" "));
}
