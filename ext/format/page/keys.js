// The keys, and the buttons that do the same.
/* global element */
/* exported listenForKeys */

const PAN_PIXELS = 80;

function listenForKeys(view, { onClear, onStep, onEnter }) {
  const anywhere = {
    "+": () => view.zoom(1.5),
    "=": () => view.zoom(1.5),
    "-": () => view.zoom(1 / 1.5),
    "0": () => view.fit(),
    "/": () => element("search").select(),
    "?": () => element("help").togglePopover(),
    n: () => onStep(1),
    p: () => onStep(-1),
    ArrowLeft: () => view.pan(PAN_PIXELS, 0),
    ArrowRight: () => view.pan(-PAN_PIXELS, 0),
  };
  const outsideSheet = {
    ...anywhere,
    ArrowUp: () => view.pan(0, PAN_PIXELS),
    ArrowDown: () => view.pan(0, -PAN_PIXELS),
  };
  const onMap = { ...outsideSheet, Enter: onEnter };
  const keysAt = (target) => {
    if (target.matches("input")) return {};
    if (target.closest("#sheet")) return anywhere;
    return target.matches("button") ? outsideSheet : onMap;
  };

  addEventListener("keydown", (event) => {
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Escape" && !element("help").matches(":popover-open")) onClear();
    const action = keysAt(event.target)[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  });
  const buttons = { "zoom-in": anywhere["+"], "zoom-out": anywhere["-"], fit: anywhere["0"], clear: onClear };
  for (const [id, action] of Object.entries(buttons)) element(id).onclick = action;
}

