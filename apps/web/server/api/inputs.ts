import { Id } from "@truetap/protocol";
import { z } from "zod";

export const ById = z.object({ id: Id });

/** A name that a person gives to something. */
export const Label = z
  .string()
  .trim()
  .min(1, "must not be empty")
  .max(200, "must have 200 characters at most")
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, "must be one line of text");

/** Null resumes. */
export const HoldChoice = z.enum(["paused", "draining"]).nullable();
