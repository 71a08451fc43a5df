// The text that the map itself shows for a point or a group: one line, shortened to fit.
/* global isolate, shorten */
/* exported STYLES, captionOf */

const MOST_CAPTION_CHARACTERS = 60;

const captionStyle = (font, height, padding, widest) =>
  ({ font: `${font} system-ui, sans-serif`, height, padding, widest, captions: new Map() });

const STYLES = {
  label: captionStyle("500 12px", 14, 1, 190),
  neighbour: captionStyle("500 12px", 19, 6, 165),
  picked: captionStyle("700 13px", 23, 8, 250),
  group: captionStyle("700 12px", 19, 7, 140),
};

const ruler = new OffscreenCanvas(1, 1).getContext("2d");

/** A caption is {text, width, height}. */
function captionOf(text, style) {
  if (!style.captions.has(text)) {
    ruler.font = style.font;
    const widthOf = (line) => ruler.measureText(isolate(line)).width;
    const line = shorten(text.trim(), MOST_CAPTION_CHARACTERS, (part) => widthOf(part) <= style.widest);
    style.captions.set(text, { text: isolate(line), width: widthOf(line) + 2 * style.padding, height: style.height });
  }
  return style.captions.get(text);
}

