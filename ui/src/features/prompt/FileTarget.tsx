import { type ClipboardEvent, type DragEvent, type ReactNode, useState } from "react";
import { carriesFiles } from "@/lib/fileDrops";
import { isImage } from "./limits";
import type { Attachments } from "./useAttachments";
import "./FileTarget.css";

type Props = { attachments: Attachments; children: ReactNode };

/** Takes the files that are dropped on it, or pasted into a field inside it. */
export function FileTarget({ attachments: { add, refuse }, children }: Props) {
  const [isOver, setIsOver] = useState(false);

  function hover(event: DragEvent) {
    if (!carriesFiles(event.dataTransfer)) return;
    event.preventDefault();
    event.dataTransfer.dropEffect = "copy";
    setIsOver(true);
  }

  function drop(event: DragEvent) {
    setIsOver(false);
    const { files } = event.dataTransfer;
    if (files.length > 0) add([...files]);
    else if (withholdsFile(event.dataTransfer))
      refuse("This system does not hand dropped files to Paddock. Use Attach instead.");
    else return;
    event.preventDefault();
  }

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
    // biome-ignore lint/a11y/noStaticElementInteractions: the keyboard has the Attach button
    <div
      className="file-target stack-tight"
      data-over={isOver}
      onDragEnter={hover}
      onDragOver={hover}
      onDragLeave={() => setIsOver(false)}
      onDrop={drop}
      onPaste={paste}
    >
      {children}
    </div>
  );
}

/** Some versions of WebKitGTK give only a link to the file, which the agent could not follow. */
const withholdsFile = (transfer: DataTransfer) =>
  transfer.types.includes("text/uri-list") && transfer.getData("text/html").includes(">file://");

/** WebKitGTK may leave an image out of the paste event, but lets it be read during that event. */
async function clipboardImages(): Promise<File[]> {
  const images: File[] = [];
  for (const item of await navigator.clipboard.read()) {
    const type = item.types.find(isImage);
    if (type) images.push(new File([await item.getType(type)], type.replace("/", "."), { type }));
  }
  return images;
}
