import { closest, type UiNode } from "./tree";

function ofType(...types: string[]): (node: UiNode) => boolean {
  const set = new Set(types);
  return (node) => set.has(node.type);
}

export const isField = ofType("TextField", "SecureTextField", "SearchField", "TextView");
export const isSwitch = ofType("Switch", "Toggle", "CheckBox");
export const isScroller = ofType("Table", "CollectionView", "ScrollView", "WebView");
export const isBar = ofType("NavigationBar", "TabBar", "Toolbar", "StatusBar");
export const isPopup = ofType("Alert", "Sheet", "Dialog", "Popover");
export const isCell = ofType("Cell");
export const isWheel = ofType("PickerWheel");
export const isSpinner = ofType("ActivityIndicator", "ProgressIndicator");
/** They carry the app's name, which is not on screen. */
export const isFrame = ofType("Application", "Window");

const isPressable = ofType("Button", "Link", "Icon", "Key", "Tab", "MenuItem", "RadioButton", "Slider", "Stepper");

/** Something that reacts to a finger. A TextView is left out, since read-only prose has that type too. */
export function isControl(node: UiNode): boolean {
  return (
    isPressable(node) || isCell(node) || isSwitch(node) || isWheel(node) || (isField(node) && node.type !== "TextView")
  );
}

/** Known by its shape, since its label is localised. */
export function isScrollBar({ type, rect, value, parent }: UiNode): boolean {
  const thin = rect === null || Math.min(rect.width, rect.height) <= 44;
  const scrolls = parent !== null && (isScroller(parent) || parent.type === "TextView");
  return type === "Other" && thin && scrolls && /^\d+\s?%$/.test(value ?? "");
}

export function inStatusBar(node: UiNode): boolean {
  return closest(node, ofType("StatusBar")) !== null;
}

export function inKeyboard(node: UiNode): boolean {
  return closest(node, ofType("Keyboard")) !== null;
}

/** The list or page that scrolling would move this node in. */
export function scrollerOf(node: UiNode): UiNode | null {
  return closest(node.parent, (ancestor) => isScroller(ancestor) && ancestor.rect !== null);
}

/** The value where a person could read it. A switch's "1" and a selected button's are states. */
export function shownValue(node: UiNode): string | null {
  const isState = isSwitch(node) || (node.type === "Button" && node.value === "1");
  return isState ? null : node.value || null;
}

/** What a person would call it. */
export function nameOf(node: UiNode): string | null {
  return node.label?.trim() || shownValue(node)?.trim() || null;
}

export function isOn(node: UiNode): boolean {
  return isSwitch(node)
    ? /^(1|true|on)$/i.test(node.value ?? "")
    : node.selected || /\bchecked\b/.test(node.value ?? "");
}

/** Whether its text is of the kind that counts seconds. */
export function readsAsTimer(node: UiNode): boolean {
  return !isWheel(node) && /\d:\d\d(?!\s?[ap]\.?\s?m)|\d\s?(s|secs?|seconds?)\b|\bin \d+\W*$/i.test(nameOf(node) ?? "");
}
