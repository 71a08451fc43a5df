// The camera, and the gestures that move it.
/* global clamp */
/* exported View */

const TAP_SLOP = 10; // how far a finger may move, in pixels, and still have tapped

class View {
  constructor(canvas, points, onMove) {
    Object.assign(this, { canvas, points, onMove, x: 0, y: 0, scale: 1, flight: 0, dragged: false });
    this.listen();
  }

  /** Shows every point. It comes first, but only once the panel has its size. */
  reset() {
    this.resize();
    Object.assign(this, this.framing(this.points));
  }

  /** The stage is the part of the window that the panel leaves free. */
  resize() {
    const panel = document.querySelector("aside").getBoundingClientRect();
    [this.width, this.height] = [innerWidth, innerHeight];
    const beside = panel.width < this.width / 2;
    const [left, top] = beside ? [panel.height > 100 ? panel.right : 0, 0] : [0, panel.bottom];
    this.stage = { width: this.width - left, height: this.height - top };
    [this.middleX, this.middleY] = [(left + this.width) / 2, (top + this.height) / 2];
    this.fitScale = this.framing(this.points, Infinity).scale;
  }

  screenX(point) {
    return this.middleX + (point.x - this.x) * this.scale;
  }

  screenY(point) {
    return this.middleY + (point.y - this.y) * this.scale;
  }

  /** The camera that shows all of `points`. It comes no closer than where labels have room. */
  framing(points, closest = this.fitScale * Math.max(1, Math.sqrt(this.points.length) / 8)) {
    let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
    for (const { x, y } of points) {
      [left, right] = [Math.min(left, x), Math.max(right, x)];
      [top, bottom] = [Math.min(top, y), Math.max(bottom, y)];
    }
    const across = Math.max(this.stage.width - 110, 50) / (right - left);
    const down = Math.max(this.stage.height - 70, 50) / (bottom - top);
    const scale = Math.min(across, down, closest);
    return { x: (left + right) / 2, y: (top + bottom) / 2, scale: isFinite(scale) ? scale : 500 };
  }

  flyTo(points) {
    const [from, to, start] = [{ ...this }, this.framing(points), performance.now()];
    const duration = matchMedia("(prefers-reduced-motion)").matches ? 0 : 450;
    const step = () => {
      const time = duration ? Math.min((performance.now() - start) / duration, 1) : 1;
      const mix = (a, b) => a + (b - a) * time * time * (3 - 2 * time);
      [this.x, this.y] = [mix(from.x, to.x), mix(from.y, to.y)];
      this.scale = 1 / mix(1 / from.scale, 1 / to.scale);
      if (time < 1) this.flight = requestAnimationFrame(step);
      this.onMove();
    };
    cancelAnimationFrame(this.flight);
    step();
  }

  pan(dx, dy) {
    cancelAnimationFrame(this.flight);
    this.x -= dx / this.scale;
    this.y -= dy / this.scale;
    this.onMove();
  }

  /** Zooms so that the spot at (x, y) on screen stays put. */
  zoom(factor, x = this.middleX, y = this.middleY) {
    this.pan(this.middleX - x, this.middleY - y);
    this.scale = clamp(this.scale * factor, this.fitScale / 2, this.fitScale * 1e6);
    this.pan(x - this.middleX, y - this.middleY);
  }

  listen() {
    const pressed = new Map();
    const on = (type, handler) => this.canvas.addEventListener(type, handler, { passive: false });
    let start;
    on("pointerdown", (event) => {
      if (event.button !== 0) return;
      pressed.set(event.pointerId, event);
      [start, this.dragged] = [event, pressed.size > 1];
    });
    for (const type of ["pointerup", "pointercancel"])
      addEventListener(type, (event) => pressed.delete(event.pointerId));
    addEventListener("pointermove", (event) => {
      const last = pressed.get(event.pointerId);
      if (!last) return;
      this.dragged ||= Math.hypot(event.x - start.x, event.y - start.y) > TAP_SLOP;
      const other = [...pressed.values()].find((finger) => finger !== last);
      const gap = (finger) => Math.hypot(finger.x - other.x, finger.y - other.y) || 1;
      this.pan((event.x - last.x) / pressed.size, (event.y - last.y) / pressed.size);
      if (other) this.zoom(gap(event) / gap(last), (event.x + other.x) / 2, (event.y + other.y) / 2);
      pressed.set(event.pointerId, event);
    });
    on("dblclick", (event) => this.zoom(event.shiftKey ? 0.5 : 2, event.x, event.y));
    on("wheel", (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 4 : 1);
      this.zoom(2 ** (-pixels / 300), event.x, event.y);
    });
  }
}

