import type { ComponentProps } from "react";

/** A named area that the keyboard can scroll, which WebKit only allows with a tab stop. */
export function ScrollBox({ label, ...props }: ComponentProps<"div"> & { label: string }) {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: see above
  return <section aria-label={label} tabIndex={0} {...props} />;
}
