export const carriesFiles = (transfer: DataTransfer | null) =>
  transfer?.types.includes("Files") ?? false;

/** A web view opens a dropped file or link in place of the page, unless the drop is refused. */
export function refuseStrayDrops() {
  function refuse(event: DragEvent) {
    const { target, dataTransfer } = event;
    const isField = target instanceof Element && target.matches(":read-write");
    if (event.defaultPrevented || (isField && !carriesFiles(dataTransfer))) return;
    event.preventDefault();
    if (dataTransfer) dataTransfer.dropEffect = "none";
  }
  addEventListener("dragover", refuse);
  addEventListener("drop", refuse);
}
