import { readdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./process";

/** The address of every page that the dashboard has, such as "/runs/[id]". */
export function pagePaths(): string[] {
  return readdirSync(join(ROOT, "apps/web/app"), { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith("page.tsx"))
    .map((file) => `/${file}`.replace(/\/\(\w+\)|\/page\.tsx$/g, "") || "/")
    .sort();
}
