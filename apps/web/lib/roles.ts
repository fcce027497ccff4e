import type { Me } from "./session";

export type Role = Me["role"];

export const ROLES: Record<Role, { word: string; meaning: string }> = {
  viewer: { word: "Viewer", meaning: "Viewers watch phones and read runs, and change nothing." },
  member: { word: "Member", meaning: "Members queue runs, drive phones, and edit jobs and schedules." },
  admin: { word: "Admin", meaning: "Admins also manage people, Macs, secrets and alert destinations." },
};
