// Chooses which labels, thumbnails and group names to show, and where. Each is a mark: a box with the
// `dot` that it belongs to, its `style`, and its `point` or its `group`.
/* global clamp, nearestPoints, Room, SPOTS, STYLES, captionOf, distanceToBox */
/* exported Layout */

const FEW_POINTS = 120; // With no more than this, a label may stand further out, at the end of a line.
const CROWD = 400; // More than this many get labels only here and there, which may cover dots.
const PIXELS_PER_GROUP_NAME = 22000;

const closeSpots = (point) => (point.image ? SPOTS.over : SPOTS.beside);

/** Thumbnails are larger on a small map, and grow with the zoom, though more slowly than the gaps between them. */
function tileSideFor(count, { scale, fitScale, stage }) {
  const largest = clamp(Math.min(stage.width, stage.height) / 7, 28, 84);
  return Math.min(Math.max(900 / Math.sqrt(count), 34) * (scale / fitScale) ** 0.4, largest);
}

class Layout {
  constructor(map, view, choice) {
    Object.assign(this, { map, view, choice, visible: [], lit: [], marks: new Map(), scale: 0 });
  }

  /** Makes the next layout start afresh. */
  forget() {
    this.scale = Infinity;
  }

  /** Marks of the last frame keep their spots, so that nothing flickers, unless the map has shrunk. */
  update() {
    const { map, view } = this;
    const previous = view.scale < this.scale ? new Map() : this.marks;
    Object.assign(this, { previous, marks: new Map(), room: new Room(view), scale: view.scale });
    this.visible = map.points.filter((point) => view.isInWindow(point));
    this.lit = this.choice.isEmpty ? this.visible : this.visible.filter((point) => point.lit);
    this.tileSide = tileSideFor(map.points.length, view);

    const featured = this.choice.featured.filter((point) => view.shows(point));
    const dots = this.lit.length > CROWD ? featured : [...featured, ...this.lit];
    for (const point of dots) if (!point.image) this.room.take(this.dotOf(point), point === this.choice.point ? 9 : 4);
    this.placeFeatured(featured);
    if (this.lit.length > FEW_POINTS) this.placeMany();
    else this.placeFew();
  }

  dotOf(place) {
    return { x: this.view.screenX(place), y: this.view.screenY(place), width: 0, height: 0 };
  }

  /** The picked point keeps its spot, so that a label does not jump from under the click. */
  placeFeatured(points) {
    const picked = this.choice.point;
    const place = (point, spots) =>
      this.placePoint(point, spots, 1, point === picked ? STYLES.picked : STYLES.neighbour);
    const spot = this.previous.get(picked)?.spot;
    if (spot?.distance === 0 && points.includes(picked)) place(picked, [spot]);
    for (const point of points) place(point, closeSpots(point));
    for (const point of points) place(point, SPOTS.far);
  }

  /** Every label takes a spot by its dot if it can, before any takes one further out. */
  placeFew() {
    const points = this.lit.filter((point) => this.view.shows(point));
    for (const point of points) this.placePoint(point, closeSpots(point), 1);
    const further = points.length > FEW_POINTS / 2 || this.choice.point ? SPOTS.near : SPOTS.far;
    this.placeGroupNames([...SPOTS.beside, ...further]);
    for (const point of points) this.placePoint(point, further, 1);
  }

  /** The more points there are, the wider the margins between labels, so that the dots still show. */
  placeMany() {
    const count = this.lit.length;
    const margin = count > 4 * CROWD ? 15 : count > CROWD ? 6 : 1;
    const spots = count > CROWD ? SPOTS.sides : SPOTS.beside;
    this.placeGroupNames([...SPOTS.over, ...SPOTS.beside, ...SPOTS.near]);
    for (const { point, spot } of this.previous.values())
      if (point?.lit && !spot.distance && this.view.shows(point))
        this.placePoint(point, [spot], point.image ? 1 : margin);
    for (const point of count > CROWD ? this.thinned() : this.lit) {
      if (count > CROWD ? !this.room.isFree(this.dotOf(point)) : !this.view.shows(point)) continue;
      if (point.image) this.placePoint(point, SPOTS.over, 1);
      else this.placePoint(point, spots, margin);
    }
  }

  /** The first lit point in each small square of the map. The rest would have no room. */
  thinned() {
    const { view } = this;
    const side = this.lit[0].image ? 8 : 20;
    const columns = Math.ceil(view.width / side) + 1;
    const taken = new Uint8Array(columns * (Math.ceil(view.height / side) + 1));
    const scale = view.scale / side;
    const [left, top] = [Math.floor(view.x * scale), Math.floor(view.y * scale)];
    return this.lit.filter((point) => {
      const square = (Math.floor(point.y * scale) - top) * columns + Math.floor(point.x * scale) - left;
      if (taken[square] || !(point.label || point.image)) return false;
      taken[square] = 1;
      return true;
    });
  }

  placePoint(point, spots, margin, style = STYLES.label) {
    if (this.marks.has(point) || !(point.image || point.label)) return;
    const size = point.image ? { width: this.tileSide, height: this.tileSide } : captionOf(point.label, style);
    const dot = this.dotOf(point);
    const box = this.room.find(dot, size, spots, style === STYLES.picked ? 11 : 6);
    if (box) this.add(point, { ...box, dot, style, point, text: size.text }, margin);
  }

  /** Names the largest groups in view. During a search they would only hide its results. */
  placeGroupNames(spots) {
    const { view, choice } = this;
    let spare = choice.query ? 0 : Math.max((view.stage.width * view.stage.height) / PIXELS_PER_GROUP_NAME, 12);
    for (const group of this.map.named) {
      if (spare < 1) break;
      const [first, second] = group.points;
      const addsSomething = group.name && (second || group.name !== first.label);
      if (!addsSomething || !first.lit || !view.shows(group.centre)) continue;
      const [dot, caption] = [this.dotOf(group.centre), captionOf(group.shortTitle, STYLES.group)];
      const box = this.room.find(dot, caption, spots, 6);
      if (box) this.add(group, { ...box, dot, style: STYLES.group, group, text: caption.text }, 2);
      spare -= box ? 1 : 0.1; // Failures count a little, so that thousands of groups take no longer than a few.
    }
  }

  add(owner, mark, margin) {
    this.room.take(mark, margin);
    this.marks.set(owner, mark);
  }

  /** The mark under a spot on screen, or else the nearest mark or lit dot within reach, as {point} or {group}. */
  targetAt(spot, reach) {
    let best = null;
    const consider = (target, distance) => {
      if (distance < reach) [best, reach] = [target, distance];
    };
    for (const mark of this.marks.values()) consider(mark, distanceToBox(mark, spot));
    for (const mark of this.marks.values())
      if (mark.point && distanceToBox(mark.dot, spot) < 3) consider(mark, 0); // Its dot is painted over the others.
    const [point] = nearestPoints(this.lit, this.view.placeAt(spot), 1);
    if (point) consider({ point }, distanceToBox(this.dotOf(point), spot));
    return best;
  }
}

