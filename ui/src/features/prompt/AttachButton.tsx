import { Paperclip } from "lucide-react";
import { useRef } from "react";
import { Button } from "@/components/Button";
import { t } from "@/lib/text";

export function AttachButton({ onFiles }: { onFiles: (files: File[]) => void }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button
        variant="quiet"
        title={t("Images and text files")}
        onClick={() => input.current?.click()}
      >
        <Paperclip size={14} />
        {t("Attach")}
      </Button>
      <input
        ref={input}
        className="visually-hidden"
        type="file"
        multiple
        tabIndex={-1}
        aria-label={t("Attach files")}
        onChange={({ target }) => {
          onFiles([...(target.files ?? [])]);
          // Or choosing the same file again would be no change.
          target.value = "";
        }}
      />
    </>
  );
}
