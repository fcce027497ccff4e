import { sceneOf } from "../../os/scene";
import { centre } from "../../ui/geometry";
import { backToFront, type View } from "../../ui/view";
import { type Call, type Route, read, write } from "../call";
import { nsError, WdaError } from "../errors";
import { tapAt } from "./touch";

interface Alert {
  sheet: boolean;
  texts: View[];
  buttons: View[];
}

async function findAlert(call: Call): Promise<Alert> {
  await call.take(call.os.latency.alertText);
  const alert = backToFront(sceneOf(call.os).display).findLast(({ type }) => type === "Alert" || type === "Sheet");
  if (!alert)
    throw new WdaError("no such alert", "An attempt was made to operate on a modal dialog when one was not open");
  const parts = (type: string): View[] => backToFront(alert).filter((view) => view.type === type);
  return { sheet: alert.type === "Sheet", texts: parts("StaticText"), buttons: parts("Button") };
}

/** With no name, position decides. Nothing checks that the alert closes. */
function answerAlert(accept: boolean): Route["handle"] {
  return async (call) => {
    const { sheet, buttons } = await findAlert(call);
    const { name } = call.body;
    const chosen =
      name === undefined ? buttons.at(accept === sheet ? 0 : -1) : buttons.find(({ label }) => label === name);
    if (!chosen)
      throw new WdaError("invalid element state", nsError(`Failed to find button with label '${name}' for alert`));
    await tapAt(call, centre(chosen.rect));
  };
}

export const alertRoutes: Route[] = [
  read("GET /alert/text", "both", async (call) => (await findAlert(call)).texts.map(({ label }) => label).join("\n")),
  read("GET /wda/alert/buttons", "required", async (call) => (await findAlert(call)).buttons.map(({ label }) => label)),
  write("POST /alert/accept", "both", answerAlert(true)),
  write("POST /alert/dismiss", "both", answerAlert(false)),
  write("POST /alert/text", "required", async (call) => {
    await findAlert(call);
    throw new WdaError("unsupported operation", nsError("The alert has no input fields"));
  }),
];
