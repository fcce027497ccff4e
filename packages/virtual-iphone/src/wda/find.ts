import { DOMParser } from "@xmldom/xmldom";
import xpath from "xpath";
import type { Process } from "../os/scene";
import { WdaError } from "./errors";
import { parsePredicate } from "./predicate";
import { attributeReader, descendants, type Element, nameOf, typeOf } from "./snapshot";
import { xmlSource } from "./source";

const CHAIN_LINK = /(\*\*\/)?(\*|XCUIElementType\w+)((?:\[(?:`[^`]*`|\$[^$]*\$|-?\d+)\])*)(?:\/|$)/gy;
const CHAIN_FILTER = /\[(?:`([^`]*)`|\$([^$]*)\$|(-?\d+))\]/g;

function isType(element: Element, type: string): boolean {
  return type === "*" || type === "XCUIElementTypeAny" || typeOf(element) === type;
}

function byClassChain(root: Element, chain: string): Element[] {
  const links = [...chain.matchAll(CHAIN_LINK)];
  if (!chain || links.map(([whole]) => whole).join("") !== chain) {
    throw new WdaError("invalid selector", `Cannot parse the class chain query '${chain}'`);
  }
  let found = [root];
  for (const [, deep, type = "", filters = ""] of links) {
    const below = new Set(found.flatMap((element) => (deep ? descendants(element) : element.children)));
    found = [...below].filter((element) => isType(element, type));
    for (const [, own, inner, position] of filters.matchAll(CHAIN_FILTER)) {
      if (own) found = found.filter(parsePredicate(own));
      else if (inner) found = found.filter((element) => descendants(element).some(parsePredicate(inner)));
      else found = [found.at(Number(position) > 0 ? Number(position) - 1 : Number(position)) ?? []].flat();
    }
  }
  return found;
}

function byXPath(root: Element, process: Process, query: string): Element[] {
  const document = new DOMParser().parseFromString(xmlSource(root, process), "text/xml");
  const nodes: unknown[] = [...document.getElementsByTagName("*")];
  const elements = [root, ...descendants(root)];
  try {
    const hits = xpath.select(query, document as unknown as Node);
    return Array.isArray(hits) ? hits.flatMap((hit) => elements[nodes.indexOf(hit)] ?? []) : [];
  } catch {
    throw new WdaError("invalid selector", `Cannot evaluate results for XPath expression "${query}"`);
  }
}

export function findElements(root: Element, process: Process, using: string, value: string): Element[] {
  const all = [root, ...descendants(root)];
  switch (using) {
    case "accessibility id":
    case "id":
    case "name":
      return all.filter((element) => nameOf(element) === value);
    case "class name":
      if (!value.startsWith("XCUIElementType"))
        throw new WdaError("invalid argument", `Invalid argument for class used '${value}'`);
      return all.filter((element) => isType(element, value));
    case "predicate string":
      return all.filter(parsePredicate(value));
    case "class chain":
      return byClassChain(root, value);
    case "xpath":
      return byXPath(root, process, value);
    case "link text":
    case "partial link text": {
      const [, attribute = "name", text = value] = value.match(/^(\w+)=(.*)$/s) ?? [];
      const read = attributeReader(attribute);
      return all.filter((element) =>
        using === "link text" ? read(element) === text : String(read(element)).includes(text),
      );
    }
    default:
      throw new WdaError("invalid argument", `Invalid locator requested: ${using}`);
  }
}
