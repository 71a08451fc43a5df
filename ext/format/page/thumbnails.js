// Decodes each image when it is first needed, and keeps a small copy.
/* exported Thumbnails */

const TILE_PIXELS = 128;

function smallCopy(image) {
  const shrink = Math.min(TILE_PIXELS / Math.max(image.width, image.height), 1);
  const tile = new OffscreenCanvas(...[image.width, image.height].map((side) => Math.ceil(side * shrink) || 1));
  const context = tile.getContext("2d", { willReadFrequently: true });
  context.fillStyle = "white";
  context.fillRect(0, 0, tile.width, tile.height);
  context.drawImage(image, 0, 0, tile.width, tile.height);
  return tile;
}

class Thumbnails {
  constructor(onLoad) {
    Object.assign(this, { onLoad, tiles: new Map() });
  }

  /** The point's image, or null until it is ready. A broken one is dropped, and the label takes its place. */
  tileOf(point) {
    if (!this.tiles.has(point)) {
      this.tiles.set(point, null);
      const image = new Image();
      image.onload = image.onerror = ({ type }) => {
        if (type === "load") this.tiles.set(point, smallCopy(image));
        else point.image = null;
        this.onLoad();
      };
      image.src = point.image;
    }
    return this.tiles.get(point);
  }
}

