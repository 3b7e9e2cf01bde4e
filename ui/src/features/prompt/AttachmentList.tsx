import { FileText, X } from "lucide-react";
import { memo } from "react";
import { IconButton } from "@/components/IconButton";
import { Notice } from "@/components/Notice";
import { visible } from "@/lib/hiddenCharacters";
import { t } from "@/lib/text";
import { isImage } from "./limits";
import type { AttachedFile, Attachments } from "./useAttachments";
import "./AttachmentList.css";

export function AttachmentList({ attachments }: { attachments: Attachments }) {
  const { files, refusals, remove } = attachments;
  return (
    <>
      {files.length > 0 && (
        <ul className="actions plain-list" aria-label={t("Attachments")}>
          {files.map((file) => (
            <li key={file.id} className="attachment row framed small">
              <Thumbnail file={file} />
              <span className="truncate" title={visible(file.name)}>
                {visible(file.name)}
              </span>
              <IconButton
                icon={X}
                label={t("Remove {{name}}", { name: visible(file.name) })}
                onClick={() => remove(file.id)}
              />
            </li>
          ))}
        </ul>
      )}
      {refusals.length > 0 && <Notice tone="red" title={refusals.join("\n")} />}
    </>
  );
}

/** The content security policy allows no blob: URL, and this one is too long to make per key. */
const Thumbnail = memo(function Thumbnail({ file: { type, base64 } }: { file: AttachedFile }) {
  return isImage(type) && base64 ? (
    <img className="attachment-picture" alt="" src={`data:${type};base64,${base64}`} />
  ) : (
    <FileText className="muted" size={16} />
  );
});
