import { type Call, type Route, read } from "../call";
import { WdaError } from "../errors";
import { findElements } from "../find";
import { attributeReader, descendants, type Element, labelOf, reportedValue } from "../snapshot";

export const ELEMENT_KEY = "element-6066-11e4-a52e-4f735466cecf";

function property(element: Element, name: string): unknown {
  if (name === "text") return reportedValue(element) ?? labelOf(element) ?? "";
  return attributeReader({ name: "type", displayed: "visible" }[name] ?? name.replace("attribute/", ""))(element);
}

function reference({ session, runner: { settings } }: Call, element: Element): object {
  const id = session?.remember(element);
  const extras = settings.shouldUseCompactResponses ? [] : settings.elementResponseAttributes.split(",");
  return {
    ELEMENT: id,
    [ELEMENT_KEY]: id,
    ...Object.fromEntries(extras.map((name) => [name, property(element, name)])),
  };
}

async function findAll(call: Call): Promise<Element[]> {
  const using = call.text("using");
  if (using === "xpath") await call.waitForIdle(call.runner.settings.animationCoolOffTimeout);
  const found = findElements(call.element(), call.target(), using, call.text("value"));
  await call.take(call.os.latency.snapshot);
  return found;
}

async function findOne(call: Call): Promise<object> {
  const [first] = await findAll(call);
  if (first) return reference(call, first);
  throw new WdaError(
    "no such element",
    `unable to find an element using '${call.body.using}', value '${call.body.value}'`,
  );
}

async function findMany(call: Call): Promise<object[]> {
  return (await findAll(call)).map((element) => reference(call, element));
}

async function activeElement(call: Call): Promise<object> {
  const focused = descendants(call.element()).find(({ view }) => view.field && view.field === call.os.focus);
  await call.take(call.os.latency.snapshot);
  if (!focused) throw new WdaError("no such element", "No element has the keyboard focus");
  return reference(call, focused);
}

/** A snapshot of one element costs much less than one of the whole app. */
function reading(name: (call: Call) => string): Route["handle"] {
  return async (call) => {
    await call.take(call.os.latency.query);
    return property(call.element(), name(call));
  };
}

export const elementRoutes: Route[] = [
  read("POST /element", "required", findOne),
  read("POST /elements", "required", findMany),
  read("POST /element/:uuid/element", "required", findOne),
  read("POST /element/:uuid/elements", "required", findMany),
  read("GET /element/active", "required", activeElement),
  read(
    "GET /element/:uuid/attribute/:name",
    "required",
    reading(({ params }) => `attribute/${params.name}`),
  ),
  ...["rect", "text", "name", "enabled", "displayed", "selected"].map((name) =>
    read(
      `GET /element/:uuid/${name}`,
      "required",
      reading(() => name),
    ),
  ),
  ...["accessible", "accessibilityContainer"].map((name) =>
    read(
      `GET /wda/element/:uuid/${name}`,
      "required",
      reading(() => name),
    ),
  ),
];
