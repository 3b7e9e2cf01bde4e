import type { FileChange } from "@/api/generated";
import { fingerprint } from "@/lib/fingerprint";

/** Names a file's content, which is the same whether or not it needs a choice. */
export const contentOf = ({ path, digest }: FileChange) =>
  `${fingerprint(path)} ${digest.replace(/-chosen$/, "")}`;
