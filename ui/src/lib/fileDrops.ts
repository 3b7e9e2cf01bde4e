/** What the program around the page has read of a file that was dropped on the window. */
type Dropped = { name: string; base64: string } | { refusal: string };

const IMAGE_TYPES: Record<string, string> = {
  png: "image/png",
  jpg: "image/jpeg",
  jpeg: "image/jpeg",
  gif: "image/gif",
  webp: "image/webp",
};

/** Returns the function that stops listening. */
export function onDroppedFiles(take: (files: File[], refusals: string[]) => void): () => void {
  function listen(event: Event) {
    const dropped = (event as CustomEvent<Dropped[]>).detail;
    const files = dropped.flatMap((each) => ("name" in each ? [toFile(each)] : []));
    const refusals = dropped.flatMap((each) => ("refusal" in each ? [each.refusal] : []));
    take(files, refusals);
  }
  addEventListener("paddock-drop", listen);
  return () => removeEventListener("paddock-drop", listen);
}

function toFile({ name, base64 }: { name: string; base64: string }): File {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const extension = name.split(".").pop()?.toLowerCase() ?? "";
  return new File([bytes], name, { type: IMAGE_TYPES[extension] ?? "" });
}

/** A web view opens a dropped link in place of the page, unless the drop is refused. */
export function refuseStrayDrops() {
  function refuse(event: DragEvent) {
    const { target, dataTransfer } = event;
    const isField = target instanceof Element && target.matches(":read-write");
    if (!isField || dataTransfer?.types.includes("text/uri-list")) event.preventDefault();
  }
  addEventListener("dragover", refuse);
  addEventListener("drop", refuse);
}
