import { Refused } from "./refused";

export function parseWdaUrl(text: string): string {
  const url = URL.parse(text);
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new Refused(`--wda needs an http URL such as http://127.0.0.1:8100, not ${JSON.stringify(text)}.`);
  }
  return url.href.replace(/\/$/, "");
}
