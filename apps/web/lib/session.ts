"use client";

import { createContext, use } from "react";
import type { Outputs } from "./api";

export type Me = Outputs["me"]["get"];

export const MeContext = createContext<Me | null>(null);

export function useMe(): Me {
  const me = use(MeContext);
  if (!me) throw new Error("useMe needs the dashboard's shell around it");
  return me;
}

/** Whether to offer what needs this role. The server checks again. */
export function useCan(role: "member" | "admin"): boolean {
  const mine = useMe().role;
  return mine === "admin" || mine === role;
}
