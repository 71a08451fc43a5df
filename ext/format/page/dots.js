// Paints the dots. Writing their pixels directly is several times as fast as the canvas's own circles.
/* global clamp, theme */
/* exported paintDots, dotRadius */

const DOT_OPACITY = 0.8;
const UNLIT_ALPHA = 44;

/** Dots shrink as more of them share the stage. */
const dotRadius = (count, { stage }) => clamp(0.56 * ((stage.width * stage.height) / (count + 1)) ** 0.28, 0.8, 4.5);

/** Mixes two packed pixels, two channels at a time; `alpha` runs to 256. */
function blend(under, over, alpha) {
  const redBlue = (Math.imul(under & 0xff00ff, 256 - alpha) + Math.imul(over & 0xff00ff, alpha)) >>> 8;
  const green = (Math.imul(under & 0xff00, 256 - alpha) + Math.imul(over & 0xff00, alpha)) >>> 8;
  return 0xff000000 | (redBlue & 0xff00ff) | (green & 0xff00);
}

/** A smooth disc, as pairs of an offset in an image `width` wide and an alpha. */
function disc(radius, width) {
  const [reach, cells] = [Math.ceil(radius), []];
  for (let y = -reach; y <= reach; y++)
    for (let x = -reach; x <= reach; x++) {
      const cover = Math.min(radius + 0.5 - Math.hypot(x, y), 1);
      if (cover > 0.05) cells.push(y * width + x, 256 * cover * DOT_OPACITY);
    }
  return Int32Array.from(cells);
}

/**
 * Paints from the last point to the first, so that the important ones are on top. Unlit dots are pale
 * rather than transparent, since a heap of transparent ones would look lit.
 */
function stampDots(frame, ratio, view, points, radius) {
  const { width, height } = frame;
  const pixels = new Int32Array(frame.data.buffer);
  const [usual, small] = [disc(radius, width), disc(0.75 * radius, width)];
  const edge = Math.ceil(radius);
  for (let index = points.length - 1; index >= 0; index--) {
    const point = points[index];
    const x = Math.floor(view.screenX(point) * ratio);
    const y = Math.floor(view.screenY(point) * ratio);
    if (x < edge || y < edge || x >= width - edge || y >= height - edge) continue;
    const cells = point.group.isBackground ? small : usual;
    const { pixel } = point.group.colour;
    const colour = point.lit ? pixel : blend(theme.paper.pixel, pixel, UNLIT_ALPHA);
    const centre = y * width + x;
    for (let i = 0; i < cells.length; i += 2) {
      const at = centre + cells[i];
      pixels[at] = blend(pixels[at], colour, cells[i + 1]);
    }
  }
}

/** Fills an ImageData that has `ratio` pixels to each of the window's. */
function paintDots(frame, ratio, { view, visible, lit }) {
  new Int32Array(frame.data.buffer).fill(theme.paper.pixel);
  if (lit.length < visible.length)
    stampDots(frame, ratio, view, visible.filter((point) => !point.lit), ratio * dotRadius(visible.length, view));
  stampDots(frame, ratio, view, lit, ratio * dotRadius(lit.length, view));
}

