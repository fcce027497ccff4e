import { dialogWindow } from "../ui/dialog";
import { whole } from "../ui/geometry";
import { keyboard } from "../ui/keyboard";
import { BLACK, box, WHITE } from "../ui/paint";
import { group, LAYER, shifted, type View } from "../ui/view";
import { BUNDLES, type RunningApp, type Screen, topScreen } from "./app";
import { appSwitcher, homeScreen, lockScreen, statusBar } from "./springboard";
import type { System } from "./system";

export interface Process {
  bundleId: string;
  pid: number;
  root: View;
}

/** Everything on the display at one instant. */
export interface Scene {
  display: View;
  /** The app in front, even beneath a system alert. */
  app: Process;
  /** The one that WDA takes for active. */
  active: Process;
}

const SPRINGBOARD_PID = 34;

function appWindow(os: System, content: View[], id?: string): View {
  const screen = whole(os.layout);
  let children = content;
  for (let depth = 0; depth < os.layout.wrappers; depth++) children = [group(screen, children)];
  return { type: "Window", id, rect: screen, children };
}

function screenView(os: System, app: RunningApp, screen: Screen): View {
  const stack = [app.root, ...app.pushed];
  const previous = stack[stack.indexOf(screen) - 1];
  const back = previous && { label: previous.title, onTap: () => os.pop() };
  return { ...group(whole(os.layout), screen.views(back)), key: screen.title };
}

function appContent(os: System, app: RunningApp): View[] {
  const current = screenView(os, app, topScreen(app));
  const { transition } = os;
  if (!transition) return [current];
  const remaining = (transition.endsAt - os.clock.monotonic()) / os.latency.transition;
  const travel = transition.direction * os.layout.width;
  return [
    shifted(screenView(os, app, transition.from), Math.round((remaining - 1) * travel)),
    shifted(current, Math.round(remaining * travel)),
  ];
}

function appProcess(os: System, app: RunningApp): Process {
  const { bundleId, name, captured } = app.definition;
  if (captured) return { bundleId, pid: app.pid, root: captured };
  const children = [appWindow(os, appContent(os, app))];
  if (os.focus) children.push(keyboard(os.layout, os.focus));
  if (app.dialog) children.push(dialogWindow(os.layout, app.dialog));
  return { bundleId, pid: app.pid, root: { type: "Application", label: name, rect: whole(os.layout), children } };
}

function springBoardWindows(os: System): View[] {
  if (os.locked) return [appWindow(os, lockScreen(os), "SBCoverSheetWindow")];
  const windows = os.front ? [] : [appWindow(os, os.inSwitcher ? appSwitcher(os) : homeScreen(os))];
  const alert = os.systemAlert;
  return alert ? [...windows, { ...dialogWindow(os.layout, alert), layer: LAYER.system }] : windows;
}

export function sceneOf(os: System): Scene {
  os.catchUp();
  const screen = whole(os.layout);
  const front = os.locked ? null : os.front;
  const bar = statusBar(os, front ? topScreen(front).theme.ink : WHITE);
  const springBoard: Process = {
    bundleId: BUNDLES.springboard,
    pid: SPRINGBOARD_PID,
    root: {
      type: "Application",
      label: " ",
      rect: screen,
      children: [...springBoardWindows(os), { type: "Window", key: "status", rect: screen, children: [bar] }],
    },
  };
  const app = front ? appProcess(os, front) : springBoard;
  const layers = front ? [app.root, springBoard.root] : [springBoard.root];
  if (os.faults.has("asleep")) {
    layers.push({ type: "Other", rect: screen, layer: LAYER.statusBar, blocks: "sight", paint: [box(screen, BLACK)] });
  }
  return { display: group(screen, layers), app, active: os.systemAlert ? springBoard : app };
}

export function screenTitle(os: System): string {
  if (os.locked) return "Lock Screen";
  if (os.front) return topScreen(os.front).title;
  return os.inSwitcher ? "App Switcher" : "Home";
}
