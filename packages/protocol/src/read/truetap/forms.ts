import type { Action } from "../../job/step";

export type StepName = Action | "include";

interface Form {
  /** The key that a value given alone stands for. */
  short?: string;
  example: string;
}

export const FORMS: Record<StepName, Form> = {
  open_app: { short: "app", example: "open_app: Settings" },
  open_url: { short: "url", example: "open_url: https://example.com" },
  terminate: { short: "app", example: "terminate: com.apple.Preferences" },
  home: { example: "home" },
  back: { example: "back" },
  tap: { short: "text", example: "tap: { text: Start, expect: Pause }" },
  double_tap: { short: "text", example: "double_tap: Photo" },
  long_press: { short: "text", example: "long_press: { text: Notes, seconds: 2 }" },
  type: { short: "text", example: "type: { text: Milk, into: Title }" },
  erase: { short: "count", example: "erase: 3" },
  press_key: { short: "key", example: "press_key: return" },
  hide_keyboard: { example: "hide_keyboard" },
  set_picker: { short: "value", example: "set_picker: { value: 20 min }" },
  set_switch: { example: "set_switch: { text: Airplane Mode, to: on }" },
  scroll: { short: "direction", example: "scroll: down" },
  scroll_to: { short: "text", example: "scroll_to: About" },
  swipe: { short: "direction", example: "swipe: up, or swipe: { from: [0, 400], to: [300, 400] }" },
  alert: { short: "button", example: "alert: Allow" },
  dismiss_popup: { example: "dismiss_popup" },
  install_app: { short: "build", example: "install_app: Shop.ipa" },
  clear_state: { short: "app", example: "clear_state: com.example.shop" },
  expect: { short: "text", example: "expect: Pause" },
  expect_gone: { short: "text", example: "expect_gone: Loading" },
  wait: { short: "seconds", example: "wait: 2" },
  settle: { example: "settle" },
  screenshot: { short: "name", example: "screenshot" },
  agent: { short: "instruction", example: "agent: Set a timer for 5 minutes" },
  group: { short: "steps", example: "group: { when: { visible: Welcome }, steps: [{ tap: Skip }] }" },
  repeat: { example: "repeat: { times: 3, steps: [{ tap: Next }] }" },
  include: { short: "file", example: "include: { file: login.yaml, vars: { USER: demo } }" },
};
