import { type ReactNode, useEffect, useState } from "react";
import { Button } from "@/components/Button";
import { rich } from "@/lib/richText";

const SAID_FOR_MS = 2000;
const LABELS = {
  ready: (subject: ReactNode) => rich("Copy {{subject}}", { subject }),
  copied: (subject: ReactNode) => rich("Copied {{subject}}", { subject }),
  failed: (subject: ReactNode) => rich("Not copied {{subject}}", { subject }),
};

/** `subject` tells one such button from the next. */
export function CopyButton({ subject, text }: { subject: string; text: string }) {
  const [outcome, setOutcome] = useState<"copied" | "failed">();
  useEffect(() => {
    if (!outcome) return undefined;
    const timer = setTimeout(() => setOutcome(undefined), SAID_FOR_MS);
    return () => clearTimeout(timer);
  }, [outcome]);
  return (
    <Button
      variant="quiet"
      aria-live="polite"
      onClick={async () => setOutcome((await copy(text)) ? "copied" : "failed")}
    >
      {LABELS[outcome ?? "ready"](<span className="visually-hidden">{subject}</span>)}
    </Button>
  );
}

async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A web view may lack or refuse the clipboard's own interface.
    const fill = (event: ClipboardEvent) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    const isCopied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    return isCopied;
  }
}
