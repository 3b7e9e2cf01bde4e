import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { Keys } from "@/components/Keys";
import { ScrollBox } from "@/components/ScrollBox";
import { SCREENS } from "@/lib/screens";
import { HELP_KEY, PALETTE_KEY, shortcutLabel } from "@/lib/shortcuts";
import type { Launcher } from "./useLauncher";
import "./ShortcutHelp.css";

const KEYS_BY_PLACE: Record<string, Record<string, string[]>> = {
  Anywhere: {
    "Command palette": [shortcutLabel(PALETTE_KEY)],
    ...Object.fromEntries(SCREENS.map(({ label, key }) => [label, [shortcutLabel(key)]])),
    "Keyboard shortcuts": [shortcutLabel(HELP_KEY)],
  },
  Writing: {
    "Start the run": [shortcutLabel("Enter")],
    "Send a message": ["Enter"],
    "New line": ["Shift+Enter"],
  },
  Inbox: {
    "Next, previous": ["j", "k"],
    Approve: [shortcutLabel("Enter")],
    "Always allow": [shortcutLabel("Shift+Enter")],
    "Deny, with a note": ["d", "Enter"],
    "Edit, or write an answer": ["e"],
    "Run the edited call": [shortcutLabel("Enter")],
    "Cancel the edit": ["Esc"],
  },
  Timeline: {
    "Next, previous": ["↓", "↑"],
    "Ten rows": ["PgDn", "PgUp"],
    "First, last": ["Home", "End"],
    "Go to the details": ["Enter"],
    "Close the details": ["Esc"],
  },
};

export function ShortcutHelp({ launcher }: { launcher: Launcher }) {
  return (
    <Dialog title="Keyboard shortcuts" onClose={launcher.close} onGone={launcher.restoreFocus}>
      <div className="shortcuts-head spread">
        <strong aria-hidden>Keyboard shortcuts</strong>
        <Button variant="quiet" onClick={launcher.close}>
          Close
        </Button>
      </div>
      <ScrollBox label="Shortcuts" className="shortcuts">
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
