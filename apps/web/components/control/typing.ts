"use client";

import { type ClipboardEvent, type KeyboardEvent, useRef } from "react";
import type { Driver } from "./driver";
import { gesture } from "./gestures";

/** Keys are sent a word or so at a time, because each step is read back before the next is sent. */
const GATHER_MS = 350;

interface Typing {
  onKeyDown(event: KeyboardEvent): void;
  onPaste(event: ClipboardEvent): void;
  /** Sends what has gathered, so that it lands before whatever comes next. */
  flush(): void;
}

/** The computer's keys as the phone's, while the phone shows its keyboard. */
export function useTyping(driver: Driver, hasKeyboard: boolean, secret: boolean): Typing {
  const gathered = useRef({ erased: 0, text: "" });
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);

  function flush(): void {
    clearTimeout(timer.current);
    const { erased, text } = gathered.current;
    gathered.current = { erased: 0, text: "" };
    if (erased > 0) driver.perform(gesture("erase", { count: erased }));
    if (text) driver.perform(gesture("type", { text, secret }));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const { key } = event;
    const isEdit = [...key].length === 1 || key === "Backspace";
    if (!hasKeyboard || event.metaKey || (event.ctrlKey && !event.altKey) || !(isEdit || key === "Enter")) return;
    event.preventDefault();
    if (key === "Enter") {
      flush();
      driver.perform(gesture("press_key", { key: "return" }));
      return;
    }
    const held = gathered.current;
    if (key !== "Backspace") held.text += key;
    else if (held.text) held.text = [...held.text].slice(0, -1).join("");
    else held.erased++;
    clearTimeout(timer.current);
    timer.current = setTimeout(flush, GATHER_MS);
  }

  function onPaste(event: ClipboardEvent): void {
    if (!hasKeyboard) return;
    gathered.current.text += event.clipboardData.getData("text/plain");
    flush();
  }

  return { onKeyDown, onPaste, flush };
}
