import type { Setup } from "@/api/generated";
import { Fact } from "@/components/Facts";
import { VisibleText } from "@/components/VisibleText";
import { folderInPlace, hasImage, isConnected, placeName } from "@/features/sandbox/places";
import { capitalized } from "@/lib/format";
import { t } from "@/lib/text";

/** Goes inside `Facts`. */
export function PlaceFacts({ setup: { place, image } }: { setup: Setup }) {
  const folder = folderInPlace(place);
  return (
    <>
      <Fact name={t("Sandbox")}>
        {isConnected(place) ? t("None") : capitalized(placeName(place))}
      </Fact>
      {hasImage(place) && (
        <Fact name={t("Image")}>
          <VisibleText text={image} />
        </Fact>
      )}
      {folder !== null && !isConnected(place) && (
        <Fact name={t("Folder there")}>
          <VisibleText text={folder} />
        </Fact>
      )}
    </>
  );
}
