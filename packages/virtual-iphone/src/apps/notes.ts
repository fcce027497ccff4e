import { Plus, SquarePen } from "lucide";
import type { Screen } from "../os/app";
import type { System } from "../os/system";
import { Field } from "../ui/field";
import { ListScreen, type Section } from "../ui/list-screen";
import { GREY } from "../ui/paint";
import { fieldRow, labelRow, type Row, textRow } from "../ui/rows";

interface Note {
  title: string;
  body: string;
}

/** Saved notes outlast the app, so they are kept by phone. */
const saved = new WeakMap<System, Record<"Note" | "Reminder", Note[]>>();

function startList(os: System, noun: "Note" | "Reminder"): Screen {
  const lists = saved.get(os) ?? { Note: [{ title: "Packing list", body: "Cables, hub, spare phone" }], Reminder: [] };
  saved.set(os, lists);
  const notes = lists[noun];

  const edit = (note: Note): void => {
    const title = new Field(os, { label: "Title", placeholder: "Title", text: note.title });
    const body = new Field(os, { label: "Note", type: "TextView", text: note.body });
    const done = (): void => {
      Object.assign(note, { title: title.text, body: body.text });
      if (!notes.includes(note) && (note.title || note.body)) notes.unshift(note);
      os.pop();
    };
    const sections = (): Section[] => [[fieldRow(title), fieldRow(body, 160)]];
    os.push(new ListScreen(os, { title: `Edit ${noun}`, right: { label: "Done", onTap: done }, sections }));
    if (!notes.includes(note)) os.focus = title;
  };
  const row = (note: Note): Row =>
    textRow(os, note.title || note.body.replace(/\n.*/s, ""), { onTap: () => edit(note) });

  return new ListScreen(os, {
    title: `${noun}s`,
    large: true,
    right: {
      label: `New ${noun}`,
      glyph: noun === "Note" ? SquarePen : Plus,
      onTap: () => edit({ title: "", body: "" }),
    },
    sections: () => [notes.map(row), { bare: [labelRow(`${notes.length} saved`, { size: 13, colour: GREY })] }],
  });
}

export function startNotes(os: System): Screen {
  return startList(os, "Note");
}

export function startReminders(os: System): Screen {
  return startList(os, "Reminder");
}
