"use client";

import type { Look, LookItem, Point } from "@truetap/protocol";
import { cn, ScreenBox, ScreenPoint } from "@truetap/ui";
import { type PointerEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { itemAt } from "@/lib/look";
import type { Driver } from "./driver";
import { isDrag, pointerGesture, scrollGesture } from "./gestures";
import { useTyping } from "./typing";

/** A trackpad goes on sending wheel events after the fingers lift, so one scroll ends at a pause this long. */
const SCROLL_PAUSE_MS = 250;

interface TouchSurfaceProps {
  driver: Driver;
  look: Look;
  highlighted: LookItem | undefined;
  secret: boolean;
  onPoint(item: LookItem | undefined): void;
  onPress(item: LookItem | undefined): void;
}

/** Lies over the live screen and turns the pointer, the wheel and the keys into gestures. */
export function TouchSurface({ driver, look, highlighted, secret, onPoint, onPress }: TouchSurfaceProps): ReactNode {
  const surface = useRef<HTMLDivElement>(null);
  const [touch, setTouch] = useState<{ from: Point; to: Point; at: number } | null>(null);
  const busy = driver.state.useValue().steps.length > 0;
  const typing = useTyping(driver, look.keyboard, secret);
  const { size } = look;

  // React's own wheel listener is passive, and could not keep the page from scrolling.
  useEffect(() => {
    let last = Number.NEGATIVE_INFINITY;
    const stop = new AbortController();
    function onWheel(event: WheelEvent): void {
      if (event.ctrlKey) return;
      event.preventDefault();
      if (event.timeStamp - last > SCROLL_PAUSE_MS) driver.perform(scrollGesture(event.deltaX, event.deltaY));
      last = event.timeStamp;
    }
    surface.current?.addEventListener("wheel", onWheel, { passive: false, signal: stop.signal });
    return () => stop.abort();
  }, [driver]);

  function pointOf({ currentTarget, clientX, clientY }: PointerEvent): Point {
    const box = currentTarget.getBoundingClientRect();
    const along = (share: number, length: number): number => Math.max(0, Math.min(length - 1, share * length));
    return {
      x: along((clientX - box.x) / box.width, size.width),
      y: along((clientY - box.y) / box.height, size.height),
    };
  }

  return (
    <div
      ref={surface}
      role="application"
      aria-label="Phone screen. Click to tap, drag to swipe, scroll, or type."
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the keys that go to the phone
      tabIndex={0}
      className={cn(
        "absolute inset-0 touch-none select-none rounded-[inherit] -outline-offset-2",
        busy ? "cursor-progress" : "cursor-pointer",
      )}
      onPointerDown={(event) => {
        if (event.button !== 0 || !event.isPrimary) return;
        event.currentTarget.setPointerCapture(event.pointerId);
        setTouch({ from: pointOf(event), to: pointOf(event), at: event.timeStamp });
      }}
      onPointerMove={(event) => {
        if (touch) return setTouch({ ...touch, to: pointOf(event) });
        driver.refresh();
        onPoint(itemAt(look, pointOf(event)));
      }}
      onPointerUp={(event) => {
        if (!touch) return;
        setTouch(null);
        typing.flush();
        onPress(itemAt(look, touch.from));
        driver.aim(pointerGesture(touch.from, pointOf(event), event.timeStamp - touch.at));
      }}
      onPointerCancel={() => setTouch(null)}
      onKeyDown={typing.onKeyDown}
      onPaste={typing.onPaste}
      onBlur={typing.flush}
    >
      {highlighted && !busy && <ScreenBox rect={highlighted.rect} size={size} />}
      {touch && <ScreenPoint point={touch.from} size={size} tone="blue" />}
      {touch && isDrag(touch.from, touch.to) && <ScreenPoint point={touch.to} size={size} tone="blue" />}
    </div>
  );
}
