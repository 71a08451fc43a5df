// Paints the map: dots, then as many thumbnails and labels as have room.
/* global clamp */
/* exported Painter */

const FONT = "500 12px system-ui, sans-serif";
const LONGEST_CAPTION = 32;
const LABEL_RISE = 11; // from a dot to the middle of its label
const LABEL_HEIGHT = 10;
const TILE_PIXELS = 128;

/** Which cells of the screen are taken. */
class Occupancy {
  constructor(width, height, cell = 4) {
    Object.assign(this, { cell, columns: Math.ceil(width / cell), rows: Math.ceil(height / cell) });
    this.taken = new Uint8Array(this.columns * this.rows);
  }

  isTaken(x, y) {
    return this.taken[Math.floor(y / this.cell) * this.columns + Math.floor(x / this.cell)];
  }

  /** Takes the box around (x, y), if it is free. Its margin keeps later boxes away. */
  claim(x, y, width, height, margin) {
    const span = (middle, size, limit) =>
      [middle - size / 2, middle + size / 2 + this.cell].map((edge) =>
        clamp(Math.floor(edge / this.cell), 0, limit));
    let [left, right] = span(x, width, this.columns);
    let [top, bottom] = span(y, height, this.rows);
    for (let row = top; row < bottom; row++)
      for (let column = left; column < right; column++)
        if (this.taken[row * this.columns + column]) return false;
    [left, right] = span(x, width + 2 * margin, this.columns);
    [top, bottom] = span(y, height + 2 * margin, this.rows);
    for (let row = top; row < bottom; row++)
      this.taken.fill(1, row * this.columns + left, row * this.columns + right);
    return true;
  }
}

/** Mixes two packed pixels, two channels at a time; `alpha` runs to 256. */
function blend(under, over, alpha) {
  const redBlue = ((under & 0xff00ff) * (256 - alpha) + (over & 0xff00ff) * alpha) >>> 8;
  const green = ((under & 0xff00) * (256 - alpha) + (over & 0xff00) * alpha) >>> 8;
  return 0xff000000 | (redBlue & 0xff00ff) | (green & 0xff00);
}

/** A smooth disc, as pairs of an offset in an image `width` wide and an alpha. */
function disc(radius, opacity, width) {
  const [reach, cells] = [Math.ceil(radius), []];
  for (let y = -reach; y <= reach; y++)
    for (let x = -reach; x <= reach; x++) {
      const cover = Math.min(radius + 0.5 - Math.hypot(x, y), 1);
      if (cover > 0.05) cells.push(y * width + x, 256 * cover * opacity);
    }
  return Int32Array.from(cells);
}

class Painter {
  constructor(canvas, map, view, onLoad) {
    Object.assign(this, { canvas, map, view, onLoad, visible: [], placed: [], frame: null });
    this.context = canvas.getContext("2d");
    this.chooseColours();
  }

  /** Hues go round by the golden angle, so any number of groups stay apart. */
  chooseColours() {
    const setting = (name) => getComputedStyle(document.body).getPropertyValue(name).trim();
    const resolve = (css) => {
      this.context.fillStyle = css;
      const rgb = parseInt(this.context.fillStyle.slice(1), 16);
      return { css, pixel: 0xff000000 | (rgb & 0xff) << 16 | (rgb & 0xff00) | rgb >> 16 };
    };
    const [lightness, faint] = [parseFloat(setting("--lightness")), resolve(setting("--faint"))];
    [this.paper, this.ink] = [resolve(setting("--paper")), setting("--ink")];
    this.map.groups.forEach((group, i) => {
      const css = `hsl(${212 + 137.508 * i} ${74 - 10 * (i % 2)}% ${lightness + [0, 6, -8][i % 3]}%)`;
      group.colour = group.name === null && i > 0 ? faint : resolve(css);
    });
  }

  paint(marked) {
    const { view, context } = this;
    const ratio = Math.min(devicePixelRatio, 2);
    const [width, height] = [view.width, view.height].map((side) => Math.ceil(side * ratio) || 1);
    if (this.frame?.width !== width || this.frame.height !== height) {
      Object.assign(this.canvas, { width, height });
      this.frame = context.createImageData(width, height);
    }
    this.visible = this.map.points.filter((point) => this.isVisible(point));
    this.paintDots(ratio);
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    Object.assign(context, { font: FONT, textAlign: "center", lineJoin: "round", lineWidth: 3 });
    this.paintMarkers(marked);
    if (!marked) return;
    context.strokeStyle = this.ink;
    context.lineWidth = 2;
    context.beginPath();
    context.arc(view.screenX(marked), view.screenY(marked), 7, 0, 2 * Math.PI);
    context.stroke();
  }

  isVisible(point) {
    const x = this.view.screenX(point);
    const y = this.view.screenY(point);
    return x >= 0 && y >= 0 && x < this.view.width && y < this.view.height;
  }

  /** Writing the pixels directly is several times as fast as the canvas's own circles. */
  paintDots(ratio) {
    const { view, frame } = this;
    const pixels = new Int32Array(frame.data.buffer).fill(this.paper.pixel);
    const radiusFor = (count) => ratio * clamp(26 / (count + 1) ** 0.28, 1.1, 4.5);
    const lit = this.visible.filter((point) => point.lit);
    const stamp = (points, radius, opacity) => {
      const cells = disc(radius, opacity, frame.width);
      for (const point of points) {
        const x = Math.floor(view.screenX(point) * ratio);
        if (x < radius + 1 || x >= frame.width - radius - 1) continue;
        const centre = Math.floor(view.screenY(point) * ratio) * frame.width + x;
        const colour = point.group.colour.pixel;
        for (let i = 0; i < cells.length; i += 2) {
          const at = centre + cells[i];
          if (at >= 0 && at < pixels.length) pixels[at] = blend(pixels[at], colour, cells[i + 1]);
        }
      }
    };
    stamp(this.visible.filter((point) => !point.lit), radiusFor(this.visible.length), 0.07);
    stamp(lit, radiusFor(lit.length), 0.75);
    this.context.putImageData(frame, 0, 0);
  }

  /** Earlier rows get room first. Those of the last frame keep theirs, so that nothing flickers. */
  paintMarkers(marked) {
    const { view } = this;
    const room = new Occupancy(view.width, view.height);
    const zoom = view.scale / view.fitScale;
    const side = Math.min(Math.max(900 / Math.sqrt(this.map.points.length), 26) * zoom ** 0.4, 84);
    const margin = this.visible.length > 1500 ? 16 : this.visible.length > 300 ? 6 : 0;
    const kept = view.scale < this.lastScale ? [] : this.placed;
    const placed = new Set();
    for (const points of [marked?.image === null ? [marked] : [], kept, this.visible])
      for (const point of points) {
        const x = view.screenX(point);
        const y = view.screenY(point);
        if (!point.lit || placed.has(point) || !this.isVisible(point)) continue;
        const drawn = point.image
          ? !room.isTaken(x, y) && this.paintTile(point, x, y, side, room)
          : !room.isTaken(x, y - LABEL_RISE) && this.paintLabel(point, x, y - LABEL_RISE, margin, room);
        if (drawn) placed.add(point);
      }
    [this.placed, this.lastScale] = [[...placed], view.scale];
  }

  /** Centres the label on (x, y), if it has room there. */
  paintLabel(point, x, y, margin, room) {
    const { context } = this;
    if (!point.label) return false;
    if (!point.caption) {
      const letters = [...point.label.slice(0, 4 * LONGEST_CAPTION)];
      const text = letters.slice(0, LONGEST_CAPTION).join("") + (letters[LONGEST_CAPTION] ? "…" : "");
      if (room.isTaken(x - 2 * text.length, y) || room.isTaken(x + 2 * text.length, y))
        return false; // without the cost of measuring it
      point.caption = { text, width: context.measureText(text).width };
    }
    if (!room.claim(x, y, point.caption.width + 2, LABEL_HEIGHT, margin)) return false;
    Object.assign(context, { strokeStyle: this.paper.css, fillStyle: this.ink, lineWidth: 3 });
    const baseline = y + 4;
    context.strokeText(point.caption.text, x, baseline);
    context.fillText(point.caption.text, x, baseline);
    return true;
  }

  paintTile(point, x, y, side, room) {
    const { context } = this;
    if (!room.claim(x, y, side - 2, side - 2, 0)) return false;
    if (point.tile === null) this.loadTile(point);
    if (!point.tile) return true;
    const shrink = (side - 3) / Math.max(point.tile.width, point.tile.height);
    const [width, height] = [point.tile.width * shrink, point.tile.height * shrink];
    context.fillStyle = point.group.colour.css;
    context.fillRect(x - width / 2 - 1.5, y - height / 2 - 1.5, width + 3, height + 3);
    context.drawImage(point.tile, x - width / 2, y - height / 2, width, height);
    return true;
  }

  /** Decodes an image when it is first needed, and keeps a small copy. A broken one is dropped. */
  loadTile(point) {
    point.tile = false;
    const image = new Image();
    image.onload = () => {
      const tile = document.createElement("canvas");
      const shrink = Math.min(TILE_PIXELS / Math.max(image.width, image.height), 1);
      [tile.width, tile.height] = [image.width, image.height].map((side) => side * shrink + 0.99 || 1);
      const context = tile.getContext("2d", { willReadFrequently: true });
      context.fillStyle = "white";
      context.fillRect(0, 0, tile.width, tile.height);
      context.drawImage(image, 0, 0, tile.width, tile.height);
      point.tile = tile;
      this.onLoad();
    };
    image.onerror = () => {
      point.image = null;
      this.onLoad();
    };
    image.src = point.image;
  }

  /** The lit point under (x, y) on screen: that of a thumbnail, a dot or a label, or else one nearby. */
  pointAt(x, y) {
    const nearest = (points, reach) => {
      let best = null;
      for (const point of points) {
        const gap = (this.view.screenX(point) - x) ** 2 + (this.view.screenY(point) - y) ** 2;
        if (point.lit && gap < reach * reach) [best, reach] = [point, Math.sqrt(gap)];
      }
      return best;
    };
    const tiles = this.placed.filter((point) => point.tile);
    const labelled = this.placed.find((point) => point.caption &&
      Math.abs(this.view.screenX(point) - x) < point.caption.width / 2 &&
      Math.abs(this.view.screenY(point) - LABEL_RISE - y) < LABEL_HEIGHT / 2);
    return nearest(tiles, 16) ?? nearest(this.visible, 4) ?? labelled ??
      nearest(this.visible, 16) ?? nearest(tiles, 44);
  }
}

