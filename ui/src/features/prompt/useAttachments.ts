import { useState } from "react";
import type { Attachment } from "@/api/generated";
import { t } from "@/lib/text";
import { useDraft } from "@/lib/useDraft";
import { admit } from "./limits";

/** It has no content while it is being read. */
export type AttachedFile = { id: number; name: string; type: string; base64?: string };
export type Attachments = ReturnType<typeof useAttachments>;

let lastId = 0;

/** The files that go with a task or a message. They are too large to be stored with its draft. */
export function useAttachments(draft: string, onChange: () => void) {
  const [files, setFiles] = useDraft<AttachedFile[]>(`attachments:${draft}`, [], "memory");
  const [refusals, setRefusals] = useState<string[]>([]);
  const keep = (isKept: (file: AttachedFile) => boolean) => setFiles((all) => all.filter(isKept));

  async function read(file: File) {
    const id = ++lastId;
    setFiles((all) => [...all, { id, name: file.name, type: file.type }]);
    try {
      const base64 = await readBase64(file);
      setFiles((all) => all.map((held) => (held.id === id ? { ...held, base64 } : held)));
    } catch {
      keep((held) => held.id !== id);
      setRefusals((all) => [...all, t("{{name}} cannot be read as a file.", { name: file.name })]);
    }
  }

  return {
    files,
    refusals,
    isReading: files.some(({ base64 }) => base64 === undefined),
    toSend: (): Attachment[] => files.map(({ name, base64 = "" }) => ({ name, base64 })),
    add(offered: File[]) {
      if (offered.length === 0) return;
      const { admitted, refusals } = admit(offered, files.length);
      setRefusals(refusals);
      for (const file of admitted) void read(file);
      onChange();
    },
    refuse: (reason: string) => setRefusals([reason]),
    remove(id: number) {
      keep((file) => file.id !== id);
      setRefusals([]);
      onChange();
    },
    /** What was attached while these were on their way stays. */
    forget(sent: Attachment[]) {
      keep(
        (file) => !sent.some(({ name, base64 }) => name === file.name && base64 === file.base64),
      );
      setRefusals([]);
    },
  };
}

function readBase64(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    // An empty file's URL may end before the comma.
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
