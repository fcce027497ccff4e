import { Refusal } from "../problem";
import type { Draft, Scope } from "../reading";
import type { Entry } from "../tree";
import { readAnyText, readEntries, readText } from "../values";
import { type CommandReader, readCommand } from "./command";

export const NO_KEYCHAIN =
  "nothing outside an app can clear a real iPhone's keychain. Have the app clear it on a launch argument.";
export const NO_PERMISSIONS =
  "a real iPhone grants a permission only through its alert. Tap the alert's button instead.";

/** An app that was stopped starts cold. */
const LAUNCH_SECONDS = 15;

function appOf(given: Entry | undefined, entry: Entry, scope: Scope): string {
  const app = given ? readText(given, scope) : scope.flow?.appId;
  if (app) return app;
  throw new Refusal(entry.at, `${entry.key} needs an app. Give the flow an "appId" above its "---".`);
}

/** As Maestro passes them on iOS: "-name value" sets a user default, and a flag's name has no dash. */
function readArguments(entry: Entry, scope: Scope): string[] {
  return readEntries(entry, "a map of names and values").flatMap((argument) => {
    const value = readAnyText(argument, scope);
    const isFlag = argument.value.kind === "text" && argument.value.bare && /^(true|false)$/i.test(value);
    if (isFlag) return [argument.key, value.toLowerCase()];
    return [argument.key.startsWith("-") ? argument.key : `-${argument.key}`, value];
  });
}

function launchApp(entry: Entry, scope: Scope): Draft[] {
  const { fields, flag, step } = readCommand(
    entry,
    scope,
    ["appId", "stopApp", "clearState", "clearKeychain", "arguments"],
    {
      short: "appId",
      unsupported: { permissions: NO_PERMISSIONS },
    },
  );
  if (fields.clearKeychain && flag("clearKeychain"))
    throw new Refusal(fields.clearKeychain.at, `clearKeychain is not supported: ${NO_KEYCHAIN}`);
  const app = appOf(fields.appId, entry, scope);
  const given = fields.arguments && readArguments(fields.arguments, scope);
  const stop = flag("clearState") ? "clear_state" : flag("stopApp") !== false && "terminate";
  return [
    ...(stop ? [step(stop, { app })] : []),
    step("open_app", { app, arguments: given?.length ? given : undefined, timeout_seconds: LAUNCH_SECONDS }),
  ];
}

function onApp(action: "terminate" | "clear_state"): CommandReader {
  return (entry, scope) => {
    const { fields, step } = readCommand(entry, scope, ["appId"], { short: "appId" });
    return [step(action, { app: appOf(fields.appId, entry, scope) })];
  };
}

function openLink(entry: Entry, scope: Scope): Draft[] {
  // autoVerify and browser act only on Android.
  const { fields, step } = readCommand(entry, scope, ["link", "autoVerify", "browser"], { short: "link" });
  if (!fields.link) throw new Refusal(entry.at, `${entry.key} needs a link. Example: openLink: https://example.com`);
  return [step("open_url", { url: readText(fields.link, scope), timeout_seconds: LAUNCH_SECONDS })];
}

export const APP_COMMANDS = {
  launchApp,
  stopApp: onApp("terminate"),
  killApp: onApp("terminate"),
  clearState: onApp("clear_state"),
  openLink,
  openBrowser: openLink,
};
