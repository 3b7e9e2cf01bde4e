import {
  ChartColumn,
  History,
  Inbox,
  type LucideIcon,
  Plus,
  Puzzle,
  Settings,
  ShieldCheck,
} from "lucide-react";
import { t } from "./text";

/** `key` opens the screen, with Ctrl or Cmd. */
type Screen = { page: string; label: string; icon: LucideIcon; key: string };

/** Routes, the sidebar, the palette and the shortcuts are all made from this table. */
export const SCREENS = [
  { page: "new", label: t("New run"), icon: Plus, key: "n" },
  { page: "inbox", label: t("Inbox"), icon: Inbox, key: "1" },
  { page: "history", label: t("History"), icon: History, key: "2" },
  { page: "policies", label: t("Policies"), icon: ShieldCheck, key: "3" },
  { page: "plugins", label: t("Plugins"), icon: Puzzle, key: "4" },
  { page: "spending", label: t("Spending"), icon: ChartColumn, key: "5" },
  { page: "settings", label: t("Settings"), icon: Settings, key: "," },
] as const satisfies readonly Screen[];

export type PageName = (typeof SCREENS)[number]["page"];
