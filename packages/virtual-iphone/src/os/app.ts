import type { BarButton } from "../ui/bars";
import type { Dialog } from "../ui/dialog";
import type { Theme } from "../ui/paint";
import type { Badge } from "../ui/rows";
import type { View } from "../ui/view";
import type { System } from "./system";

export const BUNDLES = {
  springboard: "com.apple.springboard",
  settings: "com.apple.Preferences",
  clock: "com.apple.mobiletimer",
  notes: "com.apple.mobilenotes",
  calculator: "com.apple.calculator",
  reminders: "com.apple.reminders",
  safari: "com.apple.mobilesafari",
  lab: "com.example.lab",
} as const;

export interface Screen {
  readonly title: string;
  readonly theme: Theme;
  views(back?: BarButton): View[];
  openUrl?(url: string): void;
}

export interface InstalledApp {
  bundleId: string;
  name: string;
  version: string;
}

export interface AppDefinition extends InstalledApp {
  icon: Badge;
  /** The first screen. Whatever it closes over lasts until the app is terminated. */
  start(os: System): Screen;
  /** Served in place of the app's screens. */
  captured?: View;
}

export interface RunningApp {
  readonly definition: AppDefinition;
  readonly pid: number;
  readonly root: Screen;
  readonly pushed: Screen[];
  dialog: Dialog | null;
}

export function topScreen(app: RunningApp): Screen {
  return app.pushed.at(-1) ?? app.root;
}
