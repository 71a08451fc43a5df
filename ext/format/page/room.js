// Finds room on the screen for boxes that must not overlap. A box is its middle, width and height.
/* global clamp */
/* exported Room, SPOTS, distanceToBox */

const BUCKET_PIXELS = 48;
const EDGE_PIXELS = 3;

/** Where a box may go, from the best spot to the worst: a direction from its dot, and a further distance. */
const SPOTS = (() => {
  const sides = [[0, -1], [0, 1], [1, 0], [-1, 0]];
  const corners = [[1, -1], [-1, -1], [1, 1], [-1, 1]];
  const between = corners.flatMap(([dx, dy]) => [[dx / 2, dy], [dx, dy / 2]]);
  const ring = (directions, distance) => directions.map(([dx, dy]) => ({ dx, dy, distance }));
  const rings = (count) =>
    Array.from({ length: count }, (_, i) => ring([...sides, ...corners, ...between], 14 * (i + 1))).flat();
  return {
    over: ring([[0, 0]], 0),
    sides: ring(sides, 0),
    beside: ring([...sides, ...corners], 0),
    near: rings(5),
    far: rings(30),
  };
})();

const distanceToBox = (box, { x, y }) =>
  Math.hypot(Math.max(Math.abs(x - box.x) - box.width / 2, 0), Math.max(Math.abs(y - box.y) - box.height / 2, 0));

class Room {
  constructor({ width, height, covers }) {
    const [columns, rows] = [width, height].map((side) => Math.floor(side / BUCKET_PIXELS) + 1);
    Object.assign(this, { width, height, columns, rows, buckets: Array.from({ length: columns * rows }, () => []) });
    for (const { x, y, width, height } of covers) this.take({ x: x + width / 2, y: y + height / 2, width, height }, 3);
  }

  /** Whether `test` holds for any bucket that the box touches. */
  someBucket({ x, y, width, height }, test) {
    const index = (pixels, count) => clamp(Math.floor(pixels / BUCKET_PIXELS), 0, count - 1);
    const lastColumn = index(x + width / 2, this.columns);
    const lastRow = index(y + height / 2, this.rows);
    for (let row = index(y - height / 2, this.rows); row <= lastRow; row++)
      for (let column = index(x - width / 2, this.columns); column <= lastColumn; column++)
        if (test(this.buckets[row * this.columns + column])) return true;
    return false;
  }

  isFree(box) {
    const overlaps = (other) =>
      2 * Math.abs(box.x - other.x) < box.width + other.width &&
      2 * Math.abs(box.y - other.y) < box.height + other.height;
    return !this.someBucket(box, (bucket) => bucket.some(overlaps));
  }

  /** The margin keeps later boxes away. */
  take({ x, y, width, height }, margin) {
    const box = { x, y, width: width + 2 * margin, height: height + 2 * margin };
    this.someBucket(box, (bucket) => void bucket.push(box));
  }

  /** A free box of this size at the first spot that has one, `gap` away from the dot. It slides to stay on screen. */
  find(dot, { width, height }, spots, gap) {
    const within = (middle, size, limit) => clamp(middle, size / 2 + EDGE_PIXELS, limit - size / 2 - EDGE_PIXELS);
    for (const spot of spots) {
      const x = within(dot.x + spot.dx * (width / 2 + gap + spot.distance), width, this.width);
      const y = within(dot.y + spot.dy * (height / 2 + gap + spot.distance), height, this.height);
      const box = { x, y, width, height, spot };
      const hidesDot = (spot.dx || spot.dy) && distanceToBox(box, dot) < gap / 2;
      if (!hidesDot && this.isFree(box)) return box;
    }
    return null;
  }
}

