import { z } from "zod";
import { quote } from "../../job";
import { Refusal } from "../problem";
import type { Draft, Scope } from "../reading";
import type { Entry } from "../tree";
import { readAnyText, readNumber, readText } from "../values";
import { readCommand } from "./command";

const ERASED_BY_DEFAULT = 50;

function inputText(entry: Entry, scope: Scope): Draft[] {
  const { fields, flag, step } = readCommand(entry, scope, ["text", "redact"], { short: "text" });
  if (!fields.text) throw new Refusal(entry.at, 'inputText needs a text. One that starts with "#" needs quotes.');
  return [step("type", { text: readAnyText(fields.text, scope), secret: flag("redact") })];
}

function eraseText(entry: Entry, scope: Scope): Draft[] {
  const { fields, step } = readCommand(entry, scope, ["charactersToErase"], { short: "charactersToErase" });
  const count = fields.charactersToErase
    ? readNumber(fields.charactersToErase, scope, z.int().min(1))
    : ERASED_BY_DEFAULT;
  return [step("erase", { count })];
}

function pressKey(entry: Entry, scope: Scope): Draft[] {
  const { fields, step } = readCommand(entry, scope, ["key"], { short: "key" });
  const name = fields.key ? readText(fields.key, scope) : "";
  const key = name.trim().toLowerCase();
  if (key === "home") return [step("home", {})];
  if (key === "enter") return [step("press_key", { key: "return" })];
  if (key === "backspace" || key === "tab") return [step("press_key", { key })];
  throw new Refusal(
    entry.at,
    `pressKey ${quote(name)} is not supported. Truetap can prove Enter, Backspace, Tab and Home.`,
  );
}

function hideKeyboard(entry: Entry, scope: Scope): Draft[] {
  return [readCommand(entry, scope, []).step("hide_keyboard", {})];
}

export const KEY_COMMANDS = { inputText, eraseText, pressKey, hideKeyboard, "hide keyboard": hideKeyboard };
