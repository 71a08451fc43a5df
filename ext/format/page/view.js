// The camera: (x, y) is the place at the window's top left corner, and `scale` the pixels to a unit.
/* global clamp, element */
/* exported View */

const MOST_ZOOM = 1e6;
const FLIGHT_MILLISECONDS = 450;
const NEIGHBOURHOOD_PIXELS = 300;

function boundsOf(points) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y } of points) {
    left = Math.min(left, x);
    right = Math.max(right, x);
    top = Math.min(top, y);
    bottom = Math.max(bottom, y);
  }
  return { x: (left + right) / 2, y: (top + bottom) / 2, width: right - left, height: bottom - top };
}

class View {
  constructor(points, onMove) {
    const margin = points.length > 50 ? 0.15 : 0.3; // On a small map, the outermost points have labels too.
    Object.assign(this, { bounds: boundsOf(points), margin, onMove, flight: null });
    this.resize();
  }

  /** Finds the controls that cover the map, and the stage, which is the part that they leave free. */
  measure() {
    const [panel, tools] = ["panel", "tools"].map((id) => element(id).getBoundingClientRect());
    const [left, top] = panel.width < innerWidth * 0.7 ? [panel.right, 0] : [0, panel.bottom];
    const [width, height] = [innerWidth - left, tools.top - top];
    this.stage = { x: left + width / 2, y: top + height / 2, width, height };
    Object.assign(this, { width: innerWidth, height: innerHeight, covers: [panel, tools] });
  }

  /** Keeps the middle of the stage and the zoom when the window changes. At first it shows everything. */
  resize() {
    const [middle, zoom] = this.stage ? [this.placeAt(this.stage), this.scale / this.fitScale] : [this.bounds, 1];
    this.measure();
    const fitScale = this.scaleToFit(this.bounds);
    this.fitScale = isFinite(fitScale) ? fitScale : 500;
    this.stop();
    Object.assign(this, this.cameraAt(middle, zoom * this.fitScale));
  }

  placeAt({ x, y }) {
    return { x: this.x + x / this.scale, y: this.y + y / this.scale };
  }

  screenX(place) {
    return (place.x - this.x) * this.scale;
  }

  screenY(place) {
    return (place.y - this.y) * this.scale;
  }

  isInWindow(place) {
    const x = this.screenX(place);
    const y = this.screenY(place);
    return x >= 0 && y >= 0 && x < this.width && y < this.height;
  }

  /** Whether a place is in the window, and under no control. */
  shows(place) {
    const [x, y] = [this.screenX(place), this.screenY(place)];
    return this.isInWindow(place) &&
      !this.covers.some(({ left, right, top, bottom }) => x > left && x < right && y > top && y < bottom);
  }

  /** The scale at which a box fills the stage, less a margin for labels. */
  scaleToFit({ width, height }) {
    const within = (side) => Math.max(side - this.margin * Math.min(side, 600), 20);
    return Math.min(within(this.stage.width) / width, within(this.stage.height) / height);
  }

  cameraAt(middle, scale) {
    return { x: middle.x - this.stage.x / scale, y: middle.y - this.stage.y / scale, scale };
  }

  fit() {
    this.flyTo(this.bounds, this.fitScale);
  }

  /** Brings points into view, if any is out of it, and comes no closer. */
  reveal(points) {
    if (this.flight || !points.every((point) => this.shows(point))) this.flyTo(boundsOf(points), this.scale);
  }

  /** Comes close enough to a few points to tell them apart, but leaves some of their surroundings in view. */
  approach(points) {
    const box = boundsOf(points);
    const scale = NEIGHBOURHOOD_PIXELS / Math.max(box.width, box.height);
    this.flyTo(box, isFinite(scale) ? clamp(scale, this.fitScale, this.fitScale * MOST_ZOOM) : this.scale);
  }

  flyTo(box, closest) {
    const [from, to] = [{ ...this }, this.cameraAt(box, Math.min(this.scaleToFit(box), closest))];
    const start = matchMedia("(prefers-reduced-motion)").matches ? -Infinity : performance.now();
    const step = () => {
      const time = Math.min((performance.now() - start) / FLIGHT_MILLISECONDS, 1);
      const mix = (a, b) => b + (a - b) * (1 - time * time * (3 - 2 * time));
      [this.x, this.y] = [mix(from.x, to.x), mix(from.y, to.y)];
      this.scale = 1 / mix(1 / from.scale, 1 / to.scale);
      this.flight = time < 1 ? requestAnimationFrame(step) : null;
      this.onMove();
    };
    this.stop();
    step();
  }

  stop() {
    cancelAnimationFrame(this.flight);
    this.flight = null;
  }

  pan(dx, dy) {
    this.stop();
    this.x -= dx / this.scale;
    this.y -= dy / this.scale;
    this.onMove();
  }

  /** Zooms so that the spot at (x, y) on screen stays put. */
  zoom(factor, { x, y } = this.stage) {
    this.pan(-x, -y);
    this.scale = clamp(this.scale * factor, this.fitScale / 4, this.fitScale * MOST_ZOOM);
    this.pan(x, y);
  }
}

