import type { ComponentProps } from "react";
import "./Button.css";

export type ButtonProps = ComponentProps<"button"> & {
  variant?: "primary" | "quiet" | "danger";
  /** For a button that steps through something, and is meant to be pressed in quick succession. */
  repeats?: boolean;
};

/**
 * Ignores a held Enter, and the second half of a double click,
 * whose first may have been on another button.
 */
export function Button({
  variant,
  type = "button",
  repeats,
  onClick,
  onKeyDown,
  ...props
}: ButtonProps) {
  return (
    <button
      className="button"
      data-variant={variant}
      type={type}
      onClick={(event) => {
        if (event.detail > 1 && !repeats) event.preventDefault();
        else onClick?.(event);
      }}
      onKeyDown={(event) => {
        if (event.key === "Enter" && event.repeat && !repeats) event.preventDefault();
        else onKeyDown?.(event);
      }}
      {...props}
    />
  );
}

export function SubmitButton(props: ButtonProps) {
  return <Button variant="primary" type="submit" {...props} />;
}
