// Paints a layout on the canvas: the dots, the lines to distant marks, and the marks.
/* global clamp, theme, STYLES, paintDots, dotRadius */
/* exported Painter */

class Painter {
  constructor(canvas, layout, thumbnails) {
    Object.assign(this, { canvas, layout, thumbnails, frame: null });
    this.context = canvas.getContext("2d", { alpha: false });
  }

  paint() {
    const { context, layout } = this;
    const ratio = Math.min(devicePixelRatio, 2);
    const [width, height] = [layout.view.width, layout.view.height].map((side) => Math.ceil(side * ratio) || 1);
    if (this.frame?.width !== width || this.frame.height !== height) {
      Object.assign(this.canvas, { width, height });
      this.frame = context.createImageData(width, height);
    }
    paintDots(this.frame, ratio, layout);
    context.putImageData(this.frame, 0, 0);
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    Object.assign(context, { textAlign: "center", lineJoin: "round" });
    const marks = [...layout.marks.values()];
    for (const mark of marks) if (mark.spot.distance || mark.style !== STYLES.label) this.paintLeader(mark);
    for (const mark of marks) if (mark.point && (mark.spot.dx || mark.spot.dy)) this.paintMarkedDot(mark);
    if (layout.choice.point) this.paintPickedDot(layout.choice.point);
    for (const mark of marks) {
      if (mark.text) this.paintCaption(mark);
      else this.paintTile(mark);
    }
  }

  /** Fills and outlines the current path. Either colour may be null. */
  finishPath(fill, outline, lineWidth) {
    Object.assign(this.context, { fillStyle: fill?.css, strokeStyle: outline?.css, lineWidth });
    if (fill) this.context.fill();
    if (outline) this.context.stroke();
  }

  paintCircle({ x, y }, radius, fill, outline, lineWidth) {
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
    this.finishPath(fill, outline, lineWidth);
  }

  paintLeader({ x, y, width, height, dot, style, point, group }) {
    const nearest = (at, middle, size) => clamp(at, middle - size / 2 + 3, middle + size / 2 - 3);
    this.context.beginPath();
    this.context.moveTo(dot.x, dot.y);
    this.context.lineTo(nearest(dot.x, x, width), nearest(dot.y, y, height));
    this.finishPath(null, style === STYLES.neighbour ? theme.ink : (group ?? point.group).colour, 0.7);
  }

  /** A dot stands out from the crowd when it has a label, so that the two are seen to belong together. */
  paintMarkedDot({ dot, point, style }) {
    const isPlain = style === STYLES.label;
    const radius = isPlain ? Math.max(dotRadius(this.layout.lit.length, this.layout.view) + 0.5, 3) : 4.5;
    this.paintCircle(dot, radius, point.group.colour, isPlain ? theme.paper : theme.ink, 1);
  }

  paintPickedDot(point) {
    const dot = this.layout.dotOf(point);
    this.paintCircle(dot, 8, theme.paper, theme.ink, 2.5);
    this.paintCircle(dot, 4.5, point.group.colour, null, 1);
  }

  paintPill({ x, y, width, height }, fill, outline) {
    this.context.beginPath();
    this.context.roundRect(x - width / 2, y - height / 2, width, height, 6);
    this.finishPath(fill, outline, 1.25);
  }

  paintCaption(mark) {
    const { context } = this;
    const { text, style, point, group, x } = mark;
    const baseline = mark.y + 4.25;
    context.font = style.font;
    if (style === STYLES.label) {
      const ink = point.group.isBackground ? theme.faint : theme.ink;
      Object.assign(context, { strokeStyle: theme.paper.css, fillStyle: ink.css, lineWidth: 3 });
      context.strokeText(text, x, baseline);
    } else {
      const fill = group?.colour ?? (style === STYLES.picked ? theme.ink : theme.paper);
      this.paintPill(mark, fill, style === STYLES.neighbour ? point.group.colour : theme.paper);
      context.fillStyle = fill.text;
    }
    context.fillText(text, x, baseline);
  }

  paintTile({ x, y, width: side, point, style }) {
    const { context } = this;
    const tile = this.thumbnails.tileOf(point);
    if (!tile) return;
    const border = style === STYLES.picked ? 4 : style === STYLES.neighbour ? 2.5 : 1.5;
    const shrink = (side - 2 * border) / Math.max(tile.width, tile.height);
    const [width, height] = [tile.width * shrink, tile.height * shrink];
    const frame = [x - width / 2 - border, y - height / 2 - border, width + 2 * border, height + 2 * border];
    context.fillStyle = (style === STYLES.picked ? theme.ink : point.group.colour).css;
    context.fillRect(...frame);
    context.drawImage(tile, x - width / 2, y - height / 2, width, height);
    if (!this.layout.choice.point || style !== STYLES.label) return;
    Object.assign(context, { fillStyle: theme.paper.css, globalAlpha: 0.55 }); // Those near the picked one stand out.
    context.fillRect(...frame);
    context.globalAlpha = 1;
  }
}

