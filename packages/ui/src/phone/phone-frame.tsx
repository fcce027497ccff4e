import type { Point, Rect, Size } from "@truetap/protocol";
import { clsx } from "clsx";
import type { ReactNode } from "react";

const TYPICAL_SCREEN: Size = { width: 402, height: 874 };

interface PhoneFrameProps {
  /** The screen's size in points. It sets the frame's shape. */
  size?: Size | null;
  src?: string | null;
  alt: string;
  /** Why there is no picture. */
  missing?: ReactNode;
  /** Without the dark frame, where no picture is coming. */
  faint?: boolean;
  onError?(): void;
  /** Sets the width. */
  className?: string;
  /** Drawn over the screen. */
  children?: ReactNode;
}

/** A screenshot in its true colours, inside a neutral frame. */
export function PhoneFrame({
  size,
  src,
  alt,
  missing,
  faint,
  onError,
  className,
  children,
}: PhoneFrameProps): ReactNode {
  const { width, height } = size ?? TYPICAL_SCREEN;
  return (
    <div className={clsx("@container", className)}>
      <div className={clsx("rounded-[11cqw] p-[2cqw]", faint ? "bg-line" : "bg-bezel")}>
        <div
          className="relative overflow-hidden rounded-[9cqw] bg-subtle"
          style={{ aspectRatio: `${width} / ${height}` }}
        >
          {src ? (
            <img
              src={src}
              alt={alt}
              draggable={false}
              onError={onError}
              className="absolute inset-0 size-full select-none object-contain"
            />
          ) : (
            <div className="absolute inset-0 flex flex-col items-center justify-center gap-1.5 p-2 text-center text-muted text-xs">
              {missing}
            </div>
          )}
          {children}
        </div>
      </div>
    </div>
  );
}

// Marks lie on a screenshot, which has no theme, so their colours are fixed and edged in white.
const MARK_COLOURS = { blue: "#0a66ff", orange: "#f26a0f", green: "#12a150", red: "#e5202e", violet: "#8a3ffc" };

interface MarkProps {
  size: Size;
  tone?: keyof typeof MARK_COLOURS;
}

function percent(part: number, whole: number): string {
  return `${(100 * part) / whole}%`;
}

export function ScreenBox({ rect, size, tone = "blue" }: MarkProps & { rect: Rect }): ReactNode {
  return (
    <div
      className="pointer-events-none absolute rounded-xs border-2 shadow-[0_0_0_1px_rgb(255_255_255/0.7)]"
      style={{
        left: percent(rect.x, size.width),
        top: percent(rect.y, size.height),
        width: percent(rect.width, size.width),
        height: percent(rect.height, size.height),
        borderColor: MARK_COLOURS[tone],
        background: `${MARK_COLOURS[tone]}1a`,
      }}
    />
  );
}

export function ScreenPoint({ point, size, tone = "red" }: MarkProps & { point: Point }): ReactNode {
  return (
    <div
      className="pointer-events-none absolute size-5 -translate-1/2 rounded-full border-2 shadow-[0_0_0_1px_rgb(255_255_255/0.8)]"
      style={{
        left: percent(point.x, size.width),
        top: percent(point.y, size.height),
        borderColor: MARK_COLOURS[tone],
        background: `${MARK_COLOURS[tone]}33`,
      }}
    />
  );
}

/** A finger's way across the screen, ending in an arrowhead. */
export function ScreenPath({ from, to, size, tone = "red" }: MarkProps & { from: Point; to: Point }): ReactNode {
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  const degrees = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
  const arrow = `M0 0H${length}m-14 -11l14 11l-14 11`;
  return (
    <svg
      aria-hidden="true"
      viewBox={`0 0 ${size.width} ${size.height}`}
      className="pointer-events-none absolute inset-0"
    >
      <g
        fill="none"
        strokeLinecap="round"
        strokeLinejoin="round"
        transform={`translate(${from.x} ${from.y}) rotate(${degrees})`}
      >
        <path d={arrow} stroke="#fff" strokeWidth={10} />
        <path d={arrow} stroke={MARK_COLOURS[tone]} strokeWidth={5} />
      </g>
    </svg>
  );
}
