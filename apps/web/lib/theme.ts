export type Theme = "system" | "light" | "dark";

/** A cookie, so that the server sends the page already in its theme. */
export const THEME_COOKIE = "truetap_theme";

const YEAR_SECONDS = 365 * 24 * 60 * 60;

export function currentTheme(): Theme {
  const { theme } = document.documentElement.dataset;
  return theme === "light" || theme === "dark" ? theme : "system";
}

export function chooseTheme(theme: Theme): void {
  document.documentElement.dataset.theme = theme;
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is missing on plain HTTP
  document.cookie = `${THEME_COOKIE}=${theme}; path=/; max-age=${YEAR_SECONDS}; samesite=lax`;
}
