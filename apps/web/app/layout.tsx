import { Toaster } from "@truetap/ui";
import { cookies } from "next/headers";
import type { ReactNode } from "react";
import { ApiProvider } from "@/lib/api-provider";
import { THEME_COOKIE } from "@/lib/theme";
import "./globals.css";

// Reading a cookie also makes every page dynamic, which the content security policy's nonce needs.
export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const theme = (await cookies()).get(THEME_COOKIE)?.value;
  return (
    <html lang="en" data-theme={theme}>
      <body>
        <ApiProvider>{children}</ApiProvider>
        <Toaster />
      </body>
    </html>
  );
}
