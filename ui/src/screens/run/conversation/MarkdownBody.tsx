import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { VisibleText } from "@/components/VisibleText";
import { visible } from "@/lib/hiddenCharacters";
import { t } from "@/lib/text";

const PLUGINS = [remarkGfm];

// A model's text may load nothing and lead nowhere. Raw HTML is shown as text by default.
const INERT: Components = {
  a: ({ href, children }) => (
    <span>
      {children}
      {href && href !== children && <span className="muted"> ({visible(href)})</span>}
    </span>
  ),
  img: ({ alt }) => (
    <span className="muted">
      [{alt ? t("Image: {{name}}", { name: visible(alt) }) : t("Image")}]
    </span>
  ),
  code: ({ children }) => (
    <code>{typeof children === "string" ? <VisibleText text={children} /> : children}</code>
  ),
};

export function MarkdownBody({ text }: { text: string }) {
  return (
    <ReactMarkdown remarkPlugins={PLUGINS} components={INERT}>
      {text}
    </ReactMarkdown>
  );
}
