"use client";

import { clsx } from "clsx";
import { Search } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { useHotkey } from "../keyboard/hotkeys";
import { Kbd } from "../keyboard/kbd";
import { Input } from "./fields";

interface SearchInputProps {
  label: string;
  value: string;
  onChange(value: string): void;
  className?: string;
}

/** A page's search box, which `/` focuses. */
export function SearchInput({ label, value, onChange, className }: SearchInputProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  // The URL echoes a keystroke a moment later, so the box keeps its own text while it has the focus.
  const [typed, setTyped] = useState<string | null>(null);
  useHotkey("/", "Search", () => input.current?.select());
  return (
    <div className={clsx("relative", className ?? "w-full sm:w-64")}>
      <Search aria-hidden size={14} className="pointer-events-none absolute top-2.25 left-2.5 text-muted" />
      <Input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        value={typed ?? value}
        onChange={(event) => {
          setTyped(event.target.value);
          onChange(event.target.value);
        }}
        onBlur={() => setTyped(null)}
        onKeyDown={(event) => event.key === "Escape" && event.currentTarget.blur()}
        className="w-full pl-8"
      />
      {!(typed ?? value) && (
        <span aria-hidden className="pointer-events-none absolute top-1.5 right-1.5 flex max-sm:hidden">
          <Kbd>/</Kbd>
        </span>
      )}
    </div>
  );
}
