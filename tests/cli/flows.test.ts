import { describe, expect, it } from "vitest";
import { simulatedPhone } from "../support/phone";

const flow = (appId: string, commands: string) => `appId: ${appId}\n---\n- launchApp\n${commands}`;

const SETTINGS = flow(
  "com.apple.Preferences",
  `- assertNotVisible: Developer
- repeat:
    while: { notVisible: Developer }
    commands:
      - swipe: { direction: UP }
- repeat: { times: 3, commands: [scroll] }
- scrollUntilVisible: { element: { id: .*wifi }, direction: UP }
- tapOn: { text: Airplane Mode, checked: false }
- assertVisible: { text: airplane mode, checked: true }
- tapOn: General
- tapOn: { text: "Soft.*", below: About }
- back
- takeScreenshot: General`,
);

const SIGN_IN = flow(
  "com.example.lab",
  `- tapOn: Sign in
- tapOn: Email
- inputText: \${USER || "guest"}@example.com007
- eraseText: 3
- assertVisible: guest@example.com
- tapOn: Password
- inputText: 1.50
- hideKeyboard
- tapOn: Log in
- extendedWaitUntil: { visible: Welcome.*, timeout: 3000 }`,
);

const BUTTONS = flow(
  "com.example.lab",
  `- runFlow: { when: { visible: Not here }, commands: [{ tapOn: Checkout }] }
- tapOn: { text: Not here, optional: true }
- runFlow:
    env: { PAGE: Buttons }
    commands:
      - tapOn: \${PAGE}
- tapOn: { text: Add one, repeat: 2 }
- tapOn: { text: Duplicate, index: 1 }
- doubleTapOn: Double tap me
- longPressOn: Hold me
- waitForAnimationToEnd
- assertVisible: "Count: 3"
- stopApp`,
);

describe.for([0, 1, 2])("Maestro flows, on the virtual iPhone of seed %i,", (seed) => {
  it.for([
    ["scroll, swipe and flip a switch", SETTINGS, { switches: { "Airplane Mode": true }, screen: "General" }],
    ["type and erase", SIGN_IN, { fields: { Email: "guest@example.com", Password: "1.50" } }],
    ["branch, repeat and press", BUTTONS, { counters: { Count: 3, "Double taps": 1, Holds: 1 }, running: [] }],
  ] as const)("%s", async ([, source, record]) => {
    const { iphone, run } = simulatedPhone({ seed });

    expect(await run(source)).toMatchObject({ outcome: "passed", message: null, divergences: [] });
    expect(iphone.record).toMatchObject(record);
  });

  it.for([
    ["assertVisible: Gener", "not_found"],
    ["assertVisible: Developer", "not_found"],
    ["assertNotVisible: Wi-F.", "still_present"],
  ] as const)("fail at %s, as in Maestro", async ([command, cause]) => {
    const { run } = simulatedPhone({ seed });

    expect(await run(flow("com.apple.Preferences", `- ${command}`))).toMatchObject({ outcome: "failed", cause });
  });
});
