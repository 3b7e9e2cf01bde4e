import type { ComponentProps } from "react";
import { belongsToInputMethod } from "@/lib/keys";

type Props = Omit<ComponentProps<"form">, "onSubmit"> & { onSubmit: () => void; isBusy: boolean };

/**
 * Never navigates, and is not submitted twice,
 * or by the Enter that confirmed an input method's candidate.
 */
export function Form({ onSubmit, isBusy, className = "stack", ...props }: Props) {
  return (
    <form
      className={className}
      aria-busy={isBusy}
      onKeyDownCapture={({ nativeEvent: stroke }) => {
        if (stroke.key === "Enter" && !stroke.isComposing && belongsToInputMethod(stroke))
          stroke.preventDefault();
      }}
      onSubmit={(event) => {
        event.preventDefault();
        if (!isBusy) onSubmit();
      }}
      {...props}
    />
  );
}
