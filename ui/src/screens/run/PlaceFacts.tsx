import type { Setup } from "@/api/generated";
import { Fact } from "@/components/Facts";
import { VisibleText } from "@/components/VisibleText";
import { folderInPlace, isConnected, placeName } from "@/features/sandbox/places";
import { capitalized } from "@/lib/format";

/** Goes inside `Facts`. */
export function PlaceFacts({ setup: { place, image } }: { setup: Setup }) {
  const folder = folderInPlace(place);
  return (
    <>
      <Fact name="Sandbox">{isConnected(place) ? "None" : capitalized(placeName(place))}</Fact>
      {place.kind === "docker" && (
        <Fact name="Image">
          <VisibleText text={image} />
        </Fact>
      )}
      {folder !== null && !isConnected(place) && (
        <Fact name="Folder there">
          <VisibleText text={folder} />
        </Fact>
      )}
    </>
  );
}
