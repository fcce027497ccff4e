import { namesIn, quote } from "../../job";
import { nearMatch, type Place, Refusal } from "../problem";

/** XCTest's element types, as WebDriverAgent names them. */
const TYPES = `ActivityIndicator Alert Any Application Browser Button Cell CheckBox CollectionView ColorWell ComboBox
  DatePicker DecrementArrow Dialog DisclosureTriangle DockItem Drawer Grid Group Handle HelpTag Icon Image IncrementArrow
  Key Keyboard LayoutArea LayoutItem LevelIndicator Link Map Matte Menu MenuBar MenuBarItem MenuButton MenuItem
  NavigationBar Other Outline OutlineRow PageIndicator Picker PickerWheel PopUpButton Popover ProgressIndicator
  RadioButton RadioGroup RatingIndicator RelevanceIndicator Ruler RulerMarker ScrollBar ScrollView SearchField
  SecureTextField SegmentedControl Sheet Slider SplitGroup Splitter StaticText StatusBar StatusItem Stepper Switch Tab
  TabBar TabGroup Table TableColumn TableRow TextField TextView Timeline Toggle Toolbar ToolbarButton TouchBar
  ValueIndicator WebView Window`.split(/\s+/);

/** A misspelt type matches nothing, so whatever it names would always be gone. */
export function checkElementType(type: string, at: Place): string {
  const short = type.replace(/^XCUIElementType/i, "");
  if (namesIn(type).length > 0 || TYPES.some((known) => known.toLowerCase() === short.toLowerCase())) return type;
  const near = nearMatch(short, TYPES);
  const advice = near ? `Did you mean "${near}"?` : "Use one such as Button, Cell, StaticText, Switch or TextField.";
  throw new Refusal(at, `no element has the type ${quote(type)}. ${advice}`);
}
