import type { Setup } from "../../api/generated";
import { Fact } from "../../components/Facts";
import { VisibleText } from "../../components/VisibleText";
import { capitalized } from "../../lib/format";
import { folderInPlace, placeName } from "../../lib/places";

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
