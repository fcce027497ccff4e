"use client";

import { Menu, MenuItem, MenuSeparator, useKeyboardHelp } from "@truetap/ui";
import { ChevronsUpDown, Keyboard, LogOut, Monitor, Moon, Sun } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPCClient } from "@/lib/api";
import { ROLES } from "@/lib/roles";
import type { Me } from "@/lib/session";
import { chooseTheme, currentTheme } from "@/lib/theme";
import { toastError } from "@/lib/toast-error";

const THEMES = [
  { theme: "system", word: "Follow the system", icon: Monitor },
  { theme: "light", word: "Light", icon: Sun },
  { theme: "dark", word: "Dark", icon: Moon },
] as const;

export function AccountMenu({ me }: { me: Me }): ReactNode {
  const client = useTRPCClient();
  const help = useKeyboardHelp();
  const [chosen, setChosen] = useState(currentTheme);
  const trigger = (
    <button type="button" className="flex w-full items-center gap-2 rounded-md p-1.5 text-left hover:bg-subtle">
      <span
        aria-hidden
        className="flex size-7 shrink-0 items-center justify-center rounded-full bg-ink font-semibold text-surface text-xs uppercase"
      >
        {[...me.name][0]}
      </span>
      <span className="min-w-0 flex-1 leading-4">
        <span className="block truncate font-medium">{me.name}</span>
        <span className="block text-muted text-xs">{ROLES[me.role].word}</span>
      </span>
      <ChevronsUpDown aria-hidden size={14} className="text-muted" />
    </button>
  );
  return (
    <>
      <Menu label={`Account: ${me.name}`} trigger={trigger}>
        {THEMES.map(({ theme, word, icon }) => (
          <MenuItem
            key={theme}
            icon={icon}
            checked={theme === chosen}
            onSelect={() => {
              chooseTheme(theme);
              setChosen(theme);
            }}
          >
            {word}
          </MenuItem>
        ))}
        <MenuSeparator />
        <MenuItem icon={Keyboard} onSelect={help.open}>
          Keys on this page
        </MenuItem>
        <MenuItem
          icon={LogOut}
          onSelect={() => client.auth.signOut.mutate().then(() => location.assign("/sign-in"), toastError)}
        >
          Sign out
        </MenuItem>
      </Menu>
      {help.dialog}
    </>
  );
}
