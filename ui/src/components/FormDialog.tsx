import { type ReactNode, useState } from "react";
import { returnFocus } from "@/lib/focus";
import { t } from "@/lib/text";
import { Button, SubmitButton } from "./Button";
import { Dialog } from "./Dialog";
import { Form } from "./Form";
import "./FormDialog.css";

type Props = {
  title: string;
  /** The submit button's words. Without them, the dialog can only be closed. */
  verb?: string;
  isBusy: boolean;
  onSubmit: () => void;
  onClose: () => void;
  children: ReactNode;
};

export function FormDialog({ title, verb, isBusy, onSubmit, onClose, children }: Props) {
  const [opener] = useState(document.activeElement);
  return (
    <Dialog
      title={title}
      onClose={onClose}
      onGone={() => returnFocus(opener)}
      holdsWork={verb !== undefined}
    >
      <Form className="form-dialog stack" isBusy={isBusy} onSubmit={onSubmit}>
        <p className="form-dialog-title" aria-hidden>
          {title}
        </p>
        {children}
        <div className="dialog-actions actions">
          <Button onClick={onClose}>{verb ? t("Cancel") : t("Close")}</Button>
          {verb && <SubmitButton disabled={isBusy}>{verb}</SubmitButton>}
        </div>
      </Form>
    </Dialog>
  );
}
