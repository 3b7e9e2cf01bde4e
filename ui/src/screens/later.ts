export { Palette } from "@/features/palette/Palette";
export { ShortcutHelp } from "@/features/palette/ShortcutHelp";
export { HistoryScreen } from "./history/HistoryScreen";
export { InboxScreen } from "./inbox/InboxScreen";
export { PluginsScreen } from "./plugins/PluginsScreen";
export { PoliciesScreen } from "./policies/PoliciesScreen";
export { SettingsScreen } from "./settings/SettingsScreen";
export { SpendingScreen } from "./spending/SpendingScreen";
