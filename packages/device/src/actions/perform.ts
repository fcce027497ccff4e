import type { SplitStep } from "@truetap/protocol";
import { BadPattern } from "../screen/pattern";
import { openApp, openUrl, terminate } from "./apps";
import { back } from "./back";
import type { StepContext } from "./context";
import { expect, expectGone, screenshot, settle, wait } from "./expect";
import { home } from "./home";
import { clearState, installApp } from "./install";
import { erase, hideKeyboard, pressKey } from "./keyboard";
import { setPicker } from "./picker";
import { alert, dismissPopup } from "./popups";
import { LookAgain, type Proof, Unproven } from "./proof";
import { scroll, scrollTo, swipe } from "./scroll";
import { AppLeft } from "./session";
import { setSwitch } from "./switch";
import { doubleTap, longPress, tap } from "./tap";
import { type } from "./type";

/** The steps that act on the phone themselves, as opposed to holding other steps. */
export type PhoneStep = Exclude<SplitStep, { action: "group" | "repeat" | "agent" }>;
type Actions = { [S in PhoneStep as S["action"]]: (step: StepContext, args: S["args"]) => Promise<Proof> };

const ACTIONS: Actions = {
  open_app: openApp,
  open_url: openUrl,
  terminate,
  home,
  back,
  tap,
  double_tap: doubleTap,
  long_press: longPress,
  type,
  erase,
  press_key: pressKey,
  hide_keyboard: hideKeyboard,
  set_picker: setPicker,
  set_switch: setSwitch,
  scroll,
  scroll_to: scrollTo,
  swipe,
  alert,
  dismiss_popup: dismissPopup,
  install_app: installApp,
  clear_state: clearState,
  expect,
  expect_gone: expectGone,
  wait,
  settle,
  screenshot,
};

const RESTARTS_MAX = 3;

/** Gives the proof, or throws Unproven, a RigFault or RunEnded. */
export async function perform(step: StepContext, { action, args }: PhoneStep): Promise<Proof> {
  const act = ACTIONS[action] as (step: StepContext, args: PhoneStep["args"]) => Promise<Proof>;
  for (let restarts = 0; ; restarts++) {
    try {
      return await act(step, args);
    } catch (error) {
      if (error instanceof BadPattern) throw badPattern(error);
      // The job asked for this app to be in front, and it was our own session that sent it away.
      if (error instanceof AppLeft && error.app === step.run.opened) await openApp(step, { app: error.app });
      else if (!(error instanceof LookAgain)) throw error;
      if (step.committed || restarts === RESTARTS_MAX) throw sessionLost();
      step.sight.doubt();
    }
  }
}

export function badPattern({ message }: BadPattern): Unproven {
  const next = "simplify it: a repeat inside a repeat, such as (a+)+, can take for ever";
  return new Unproven({
    verdict: "failed",
    cause: "bad_pattern",
    summary: `could not match: ${message}`,
    expected: "a pattern that can be matched",
    saw: message,
    next,
  });
}

function sessionLost(): Unproven {
  return new Unproven({
    verdict: "unknown",
    cause: "session_evicted",
    summary: "lost its WebDriverAgent session half-way",
    expected: "the session to last the step",
    saw: "it was ended or replaced between two writes",
    next: "stop the other WebDriverAgent client, such as Appium, or give it another phone",
  });
}
