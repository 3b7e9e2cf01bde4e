import type { ComponentProps } from "react";

type Props = Omit<ComponentProps<"form">, "onSubmit"> & { onSubmit: () => void; isBusy: boolean };

/** Never navigates, and is not submitted twice. */
export function Form({ onSubmit, isBusy, className = "stack", ...props }: Props) {
  return (
    <form
      className={className}
      aria-busy={isBusy}
      onSubmit={(event) => {
        event.preventDefault();
        if (!isBusy) onSubmit();
      }}
      {...props}
    />
  );
}
