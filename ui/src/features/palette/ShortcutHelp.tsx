import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { Keys } from "@/components/Keys";
import { ScrollBox } from "@/components/ScrollBox";
import { SCREENS } from "@/lib/screens";
import { HELP_KEY, PALETTE_KEY, shortcutLabel } from "@/lib/shortcuts";
import { t } from "@/lib/text";
import type { Launcher } from "./useLauncher";
import "./ShortcutHelp.css";

const KEYS_BY_PLACE: Record<string, Record<string, string[]>> = {
  [t("Anywhere")]: {
    [t("Command palette")]: [shortcutLabel(PALETTE_KEY)],
    ...Object.fromEntries(SCREENS.map(({ label, key }) => [label, [shortcutLabel(key)]])),
    [t("Keyboard shortcuts")]: [shortcutLabel(HELP_KEY)],
  },
  [t("Writing")]: {
    [t("Start the run")]: [shortcutLabel("Enter")],
    [t("Send a message")]: ["Enter"],
    [t("New line")]: ["Shift+Enter"],
  },
  [t("Inbox")]: {
    [t("Next, previous")]: ["j", "k"],
    [t("Approve")]: [shortcutLabel("Enter")],
    [t("Always allow")]: [shortcutLabel("Shift+Enter")],
    [t("Deny, with a note")]: ["d", "Enter"],
    [t("Edit, or write an answer")]: ["e"],
    [t("Run the edited call")]: [shortcutLabel("Enter")],
    [t("Cancel the edit")]: ["Esc"],
  },
  [t("Timeline")]: {
    [t("Next, previous")]: ["↓", "↑"],
    [t("Ten rows")]: ["PgDn", "PgUp"],
    [t("First, last")]: ["Home", "End"],
    [t("Go to the details")]: ["Enter"],
    [t("Close the details")]: ["Esc"],
  },
};

export function ShortcutHelp({ launcher }: { launcher: Launcher }) {
  return (
    <Dialog title={t("Keyboard shortcuts")} onClose={launcher.close} onGone={launcher.restoreFocus}>
      <div className="shortcuts-head spread">
        <strong aria-hidden>{t("Keyboard shortcuts")}</strong>
        <Button variant="quiet" onClick={launcher.close}>
          {t("Close")}
        </Button>
      </div>
      <ScrollBox label={t("Shortcuts")} className="shortcuts">
        <div className="shortcuts-columns">
          {Object.entries(KEYS_BY_PLACE).map(([place, keysByAction]) => (
            <div key={place} className="shortcuts-place stack-tight">
              <h3>{place}</h3>
              <dl className="stack-tight">
                {Object.entries(keysByAction).map(([action, keys]) => (
                  <Keys key={action} action={action} keys={keys} />
                ))}
              </dl>
            </div>
          ))}
        </div>
      </ScrollBox>
    </Dialog>
  );
}
