import type { Setup } from "@/api/generated";
import { Fact } from "@/components/Facts";
import { VisibleText } from "@/components/VisibleText";
import { folderInPlace, placeName } from "@/features/sandbox/places";
import { capitalized } from "@/lib/format";

/** Goes inside `Facts`. */
export function PlaceFacts({ setup: { place, image } }: { setup: Setup }) {
  const folder = folderInPlace(place);
  return (
    <>
      <Fact name="Sandbox">{capitalized(placeName(place))}</Fact>
      {place.kind === "docker" && (
        <Fact name="Image">
          <VisibleText text={image} />
        </Fact>
      )}
      {folder !== null && (
        <Fact name="Folder there">
          <VisibleText text={folder} />
        </Fact>
      )}
    </>
  );
}
