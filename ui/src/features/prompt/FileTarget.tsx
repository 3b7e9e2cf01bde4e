import { type ClipboardEvent, type ReactNode, useEffect } from "react";
import { onDroppedFiles } from "@/lib/fileDrops";
import { isImage } from "./limits";
import type { Attachments } from "./useAttachments";

type Props = { attachments: Attachments; children: ReactNode };

/** Takes the files that are dropped on the window, or pasted into a field inside it. */
export function FileTarget({ attachments: { add, refuse }, children }: Props) {
  useEffect(() =>
    onDroppedFiles((files, refusals) => {
      add(files);
      if (refusals.length > 0) refuse(refusals.join(" "));
    }),
  );

  function paste(event: ClipboardEvent) {
    const { types, files } = event.clipboardData;
    // Office programs put a picture of the copied text beside it.
    if (types.includes("text/plain") && types.includes("text/html")) return;
    if (files.length > 0) {
      event.preventDefault();
      add([...files]);
    } else if (!types.includes("text/plain")) void clipboardImages().then(add, () => {});
  }

  return (
    <div className="stack-tight" onPaste={paste}>
      {children}
    </div>
  );
}

/** WebKitGTK may leave an image out of the paste event, but lets it be read during that event. */
async function clipboardImages(): Promise<File[]> {
  const images: File[] = [];
  for (const item of await navigator.clipboard.read()) {
    const type = item.types.find(isImage);
    if (type) images.push(new File([await item.getType(type)], type.replace("/", "."), { type }));
  }
  return images;
}
