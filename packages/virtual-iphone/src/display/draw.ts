import sharp, { type Sharp } from "sharp";
import { clamp, type Rect, rect, type Size } from "../ui/geometry";
import { LETTER_WIDTH, type Paint, textWidth } from "../ui/paint";
import { escapeXml } from "../xml";

const FONTS = "Inter, 'SF Pro Text', 'Helvetica Neue', 'Liberation Sans', sans-serif";
const GLYPH_GRID = 24;

function svgOf(mark: Paint): string {
  switch (mark.kind) {
    case "box":
      return `<rect x="${mark.x}" y="${mark.y}" width="${mark.width}" height="${mark.height}" rx="${mark.radius}" fill="${mark.colour}" fill-opacity="${mark.opacity}"/>`;
    case "text":
      return `<text x="${mark.x}" y="${mark.y + mark.size * 0.36}" font-size="${mark.size}" font-weight="${mark.weight ?? 400}" text-anchor="${mark.align ?? "start"}" fill="${mark.colour}" fill-opacity="${mark.opacity ?? 1}">${escapeXml(mark.text)}</text>`;
    case "glyph": {
      const shapes = mark.glyph.map(([tag, attributes]) => {
        const pairs = Object.entries(attributes).map(([name, value]) => `${name}="${value}"`);
        return `<${tag} ${pairs.join(" ")}/>`;
      });
      const place = `translate(${mark.x - mark.size / 2} ${mark.y - mark.size / 2}) scale(${mark.size / GLYPH_GRID})`;
      return `<g transform="${place}" fill="none" color="${mark.colour}" stroke="${mark.colour}" stroke-width="2" stroke-linecap="round" stroke-linejoin="round">${shapes.join("")}</g>`;
    }
  }
}

/** The screen as a person would see it. */
export function drawFully(marks: Paint[], { width, height }: Size, scale: number): Sharp {
  const frame = `width="${width * scale}" height="${height * scale}" viewBox="0 0 ${width} ${height}"`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" ${frame} font-family="${FONTS}">${marks.map(svgOf).join("")}</svg>`;
  return sharp(Buffer.from(svg)).flatten();
}

function greyOf(colour: string): number {
  const [red = 0, green = 0, blue = 0] = Buffer.from(colour.slice(1), "hex");
  return 0.3 * red + 0.59 * green + 0.11 * blue;
}

/** Each letter is a bar whose height and place depend on the letter, so that other text gives other pixels. */
function blocksOf(mark: Paint): Rect[] {
  if (mark.kind === "box") return [mark];
  if (mark.kind === "glyph")
    return [rect(mark.x - mark.size / 4, mark.y - mark.size / 4, mark.size / 2, mark.size / 2)];
  const pitch = mark.size * LETTER_WIDTH;
  const left = mark.x - textWidth(mark.text, mark.size) * { start: 0, middle: 0.5, end: 1 }[mark.align ?? "start"];
  return [...mark.text].map((letter, index) => {
    const code = letter.charCodeAt(0);
    const top = mark.y - mark.size * (0.1 + (code % 4) * 0.13);
    return rect(left + index * pitch, top, pitch * (0.4 + (code % 3) * 0.2), mark.size * (0.2 + (code % 5) * 0.12));
  });
}

/** The screen in grey rectangles: many times cheaper, for simulations. */
export function drawBlocks(marks: Paint[], size: Size, scale: number): Sharp {
  const width = Math.round(size.width * scale);
  const height = Math.round(size.height * scale);
  const pixels = Buffer.alloc(width * height);
  const column = (x: number): number => clamp(Math.round(x * scale), 0, width);
  const row = (y: number): number => clamp(Math.round(y * scale), 0, height);
  for (const mark of marks) {
    const grey = greyOf(mark.colour);
    const opacity = mark.kind === "box" ? mark.opacity : 1;
    for (const block of blocksOf(mark)) {
      for (let y = row(block.y); y < row(block.y + block.height); y++) {
        const [start, end] = [y * width + column(block.x), y * width + column(block.x + block.width)];
        if (opacity > 0.6) pixels.fill(grey, start, end);
        else for (let at = start; at < end; at++) pixels[at] = (pixels[at] ?? 0) * (1 - opacity) + grey * opacity;
      }
    }
  }
  return sharp(pixels, { raw: { width, height, channels: 1 } }).toColourspace("b-w");
}
