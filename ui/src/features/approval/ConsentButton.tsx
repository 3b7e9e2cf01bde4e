import { useState } from "react";
import { Button, type ButtonProps } from "@/components/Button";
import { consents } from "@/lib/keys";
import { ariaShortcut, shortcutLabel } from "@/lib/shortcuts";
import { t } from "@/lib/text";
import "./ConsentButton.css";

type Props = Pick<ButtonProps, "variant" | "disabled" | "children"> & { onConsent: () => void };

/**
 * A button that lets a call through. Space and Enter do not press it, since typing may land on it.
 */
export function ConsentButton({ onConsent, children, ...props }: Props) {
  const [isHinted, setHinted] = useState(false);
  return (
    <span className="consent">
      <Button
        {...props}
        aria-keyshortcuts={ariaShortcut("Enter")}
        onClick={onConsent}
        onKeyDown={(event) => {
          if (event.key !== "Enter" && event.key !== " ") return;
          event.preventDefault();
          if (consents(event.nativeEvent) && !event.shiftKey) onConsent();
          else setHinted(true);
        }}
        // Space presses a button when it is released.
        onKeyUp={(event) => event.key === " " && event.preventDefault()}
        onBlur={() => setHinted(false)}
      >
        {children}
      </Button>
      {isHinted && (
        <span className="consent-hint small" role="status">
          {t("Press {{keys}}", { keys: shortcutLabel("Enter") })}
        </span>
      )}
    </span>
  );
}
