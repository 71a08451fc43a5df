// The mouse and fingers: drags, pinches, the wheel, taps and hovering.
/* exported listenForGestures */

// How far a pointer may move, in pixels, and still have tapped. Until then the map stays still.
const TAP_SLOP = { mouse: 3, pen: 6, touch: 8 };

/**
 * A first click may change what is under the pointer, as when a search result gives way to another
 * list. The second half of a double click then reaches nothing.
 */
function guardDoubleClicks() {
  let first = null;
  const guard = (event) => {
    if (event.type === "click" && event.detail === 1) first = event.target;
    if (event.detail < 2 || event.target === first) return;
    event.preventDefault();
    event.stopPropagation();
  };
  for (const type of ["mousedown", "click", "dblclick"]) addEventListener(type, guard, { capture: true });
}

/** Moves the view as one finger goes from `last` to `next`, while any `other` stays where it is. */
function follow(view, last, next, other) {
  const share = other ? 0.5 : 1;
  view.pan((next.x - last.x) * share, (next.y - last.y) * share);
  if (!other) return;
  const gap = (finger) => Math.hypot(finger.x - other.x, finger.y - other.y) || 1;
  view.zoom(gap(next) / gap(last), { x: (next.x + other.x) / 2, y: (next.y + other.y) / 2 });
}

/** `onTap` gets a pointer's event, and `onHover` that or null. */
function listenForGestures(canvas, view, { onTap, onHover }) {
  const pressed = new Map();
  const on = (type, handler) => canvas.addEventListener(type, handler, { passive: false });
  let tap = null; // This is the press so far, unless it has become a drag or a pinch.
  on("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, event);
    tap = pressed.size === 1 ? event : null;
  });
  on("pointermove", (event) => {
    const last = pressed.get(event.pointerId);
    if (!last) return onHover(event);
    if (tap && Math.hypot(event.x - tap.x, event.y - tap.y) <= TAP_SLOP[event.pointerType]) return;
    tap = null;
    follow(view, last, event, [...pressed.values()].find((finger) => finger !== last));
    pressed.set(event.pointerId, event);
  });
  for (const type of ["pointerup", "pointercancel"]) on(type, (event) => pressed.delete(event.pointerId));
  on("pointerleave", () => onHover(null));
  on("click", (event) => tap && event.detail < 2 && onTap(tap));
  on("dblclick", (event) => tap && view.zoom(event.shiftKey ? 0.5 : 2, event));
  on("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 4 : 1);
    view.zoom(2 ** (-pixels / 300), event);
  });
  guardDoubleClicks();
}

