/** Tags as people type them: with commas between. */
export function splitTags(text: string): string[] {
  return text.split(",").flatMap((tag) => tag.trim() || []);
}
