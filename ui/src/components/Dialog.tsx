import * as Radix from "@radix-ui/react-dialog";
import type { ReactNode } from "react";
import { belongsToInputMethod } from "@/lib/keys";
import "./Dialog.css";

type Props = {
  title: string;
  onClose: () => void;
  onGone: () => void;
  /** A click beside it then does not close it. */
  holdsWork?: boolean;
  children: ReactNode;
};

/**
 * Modal, and open while it is mounted.
 * It has no trigger to give the focus back to, so `onGone` places it.
 */
export function Dialog({ title, onClose, onGone, holdsWork = false, children }: Props) {
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="dialog-overlay" />
        <Radix.Content
          className="dialog"
          aria-describedby={undefined}
          onEscapeKeyDown={(event) => belongsToInputMethod(event) && event.preventDefault()}
          onPointerDownOutside={(event) => holdsWork && event.preventDefault()}
          onCloseAutoFocus={(event) => {
            event.preventDefault();
            onGone();
          }}
        >
          <Radix.Title className="visually-hidden">{title}</Radix.Title>
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
