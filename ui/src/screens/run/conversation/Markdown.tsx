import { useScript } from "@/lib/useScript";
import "./Markdown.css";

/** The parser is as large as the rest of the run screen, and the timeline does without it. */
export const loadMarkdown = () => import("./MarkdownBody");

export function Markdown({ text }: { text: string }) {
  const script = useScript(loadMarkdown);
  return <div className="markdown stack">{script && <script.MarkdownBody text={text} />}</div>;
}
