export type Tone = "grey" | "blue" | "green" | "orange" | "red" | "amber" | "violet" | "teal";

// Spelled out in full, because Tailwind finds class names by reading the source.
export const TONES: Record<Tone, { text: string; soft: string; solid: string }> = {
  grey: { text: "text-grey", soft: "bg-grey-soft", solid: "bg-grey-fill" },
  blue: { text: "text-blue", soft: "bg-blue-soft", solid: "bg-blue-fill" },
  green: { text: "text-green", soft: "bg-green-soft", solid: "bg-green-fill" },
  orange: { text: "text-orange", soft: "bg-orange-soft", solid: "bg-orange-fill" },
  red: { text: "text-red", soft: "bg-red-soft", solid: "bg-red-fill" },
  amber: { text: "text-amber", soft: "bg-amber-soft", solid: "bg-amber-fill" },
  violet: { text: "text-violet", soft: "bg-violet-soft", solid: "bg-violet-fill" },
  teal: { text: "text-teal", soft: "bg-teal-soft", solid: "bg-teal-fill" },
};
