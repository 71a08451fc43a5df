// Describes a point or a group: in the panel when it is picked, and in a tip beside the pointer.
/* global element, clamp, shorten, counted, textElement */
/* exported fillCard, showTip */

const MOST_TIP_CHARACTERS = 500;
const MOST_TIP_LABELS = 12;

/** A card is a figure with an image, a caption and a note. */
function fillCard(card, imageUrl, text, noteText) {
  const [image, caption, note] = card.children;
  if (imageUrl) image.src = imageUrl;
  else image.removeAttribute("src");
  caption.textContent = text;
  note.textContent = noteText;
}

/** Puts the tip below or above a box, and then wherever it must go to stay in the window. */
function placeTip(tip, box) {
  const { width, height } = tip.getBoundingClientRect();
  const [below, above] = [box.y + box.height / 2 + 12, box.y - box.height / 2 - 12 - height];
  const top = below + height < innerHeight - 6 || above < 6 ? below : above;
  const [x, y] = [clamp(box.x + 10, 6, innerWidth - width - 6), clamp(top, 6, innerHeight - height - 6)];
  tip.style.translate = `${Math.round(x)}px ${Math.round(y)}px`;
}

/** Fills the tip's card, and returns the lines that go below it. */
function describePoint(tip, point, coincident) {
  const text = shorten(point.label, MOST_TIP_CHARACTERS);
  const lines = coincident.slice(0, MOST_TIP_LABELS).map(({ label }) => shorten(label, 80));
  if (lines.length) lines.unshift(`${coincident.length.toLocaleString()} more at the same place:`);
  fillCard(tip, point.image, text, point.group.name === null ? "" : shorten(point.group.title, 80));
  const isCut = text !== point.label || coincident.length > MOST_TIP_LABELS;
  if (isCut) lines.push("Click or press Enter to read it all.");
  return lines;
}

/** Shows the tip for a target of the layout, and rings its dot. Null hides both. */
function showTip(target, layout) {
  const [tip, ring] = [element("tip"), element("ring")];
  const { point, group } = target ?? {};
  tip.hidden = !target;
  ring.hidden = !point || Boolean(target.dot && point.image);
  element("map").classList.toggle("pointing", Boolean(target));
  if (!target) return;
  if (group) fillCard(tip, null, shorten(group.title, MOST_TIP_CHARACTERS), counted(group.points.length, "point"));
  const lines = point ? describePoint(tip, point, layout.choice.coincidentWith(point)) : [];
  tip.lastChild.replaceChildren(...lines.map((line) => textElement("li", line)));
  const dot = target.dot ?? layout.dotOf(point);
  const box = target.dot ? target : dot;
  tip.hidden = !point?.image && !tip.textContent;
  ring.style.translate = `${dot.x}px ${dot.y}px`;
  tip.firstChild.onload = () => placeTip(tip, box);
  placeTip(tip, box);
}

