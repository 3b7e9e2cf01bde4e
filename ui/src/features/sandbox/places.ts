import { type Place, SANDBOX_KINDS } from "@/api/generated";
import { engineText } from "@/lib/engineText";
import { visible } from "@/lib/hiddenCharacters";
import { t } from "@/lib/text";

export const kindOf = ({ kind }: { kind: string }) =>
  SANDBOX_KINDS.find(({ name }) => name === kind);

/** The folder that a run changes directly, or null if it works on a copy. */
export const folderInPlace = (place: Place) => place.in_place ?? null;

/** Whether the agent runs where it always did, and Paddock only hears of its calls. */
export const isConnected = ({ kind }: Place) => kind === "connected";

/** Whether Paddock starts it for the run, from an image. */
export const hasImage = ({ kind }: Place) => kind === "docker" || kind === "kubernetes";

export function placeName(place: Place): string {
  if (isConnected(place)) return t("no sandbox");
  const kind = kindOf(place);
  const target = kind?.fields[0] && place[kind.fields[0].name];
  return visible([kind ? engineText(kind.noun) : place.kind, target].filter(Boolean).join(" "));
}

export function reachOf(place: Place): string | undefined {
  if (isConnected(place)) return t("All your files, and any host");
  const kind = kindOf(place);
  return kind && engineText(kind.reach);
}
