import type { ComponentProps } from "react";
import "./Button.css";

type Props = ComponentProps<"button"> & { variant?: "primary" | "plain" | "quiet" | "danger" };

export function Button({ variant = "plain", type = "button", ...props }: Props) {
  return <button className="button" data-variant={variant} type={type} {...props} />;
}
