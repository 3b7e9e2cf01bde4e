import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { VisibleText } from "@/components/VisibleText";
import { visible } from "@/lib/hiddenCharacters";
import { t } from "@/lib/text";
import "./Markdown.css";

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

export function Markdown({ text }: { text: string }) {
  return (
    <div className="markdown stack">
      <ReactMarkdown remarkPlugins={PLUGINS} components={INERT}>
        {text}
      </ReactMarkdown>
    </div>
  );
}
