import { NO_KEYCHAIN, NO_PERMISSIONS } from "./apps";
import { NO_JAVASCRIPT } from "./text";

const REASONS: [commands: string, reason: string][] = [
  ["evalScript runScript", `${NO_JAVASCRIPT} Work the value out beforehand and pass it with --var.`],
  ["assertTrue", `${NO_JAVASCRIPT} Use assertVisible.`],
  ["retry", "it would send taps again that may have landed. Wait with extendedWaitUntil instead."],
  ["clearKeychain", NO_KEYCHAIN],
  ["setPermissions", NO_PERMISSIONS],
  ["copyTextFrom pasteText setClipboard", "a step cannot keep text for a later one. Use inputText."],
  [
    "inputRandomText inputRandomNumber inputRandomEmail inputRandomPersonName inputRandomCityName inputRandomCountryName inputRandomColorName",
    "a run types only what its job says. Use inputText with a variable, and pass it with --var.",
  ],
  [
    "setLocation travel addMedia setOrientation setAirplaneMode toggleAirplaneMode setDarkMode toggleDarkMode assertDarkMode assertLightMode",
    "Truetap has no read that proves it on a real iPhone. Prepare the phone beforehand, and remove it.",
  ],
  ["startRecording stopRecording", "the timeline already keeps the screen before and after every write. Remove it."],
  [
    "assertScreenshot assertWithAI assertNoDefectsWithAI extractTextWithAI",
    "Truetap judges a screen by its tree, not by a picture. Use assertVisible.",
  ],
];

/** Maestro's other commands, each with why it is refused and what to do instead. */
export const UNSUPPORTED_COMMANDS: Record<string, string> = Object.fromEntries(
  REASONS.flatMap(([commands, reason]) => commands.split(" ").map((command) => [command, reason])),
);
