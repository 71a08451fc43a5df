// Searching, shortening and counting, for text in any script.
/* exported fold, isolate, shorten, counted */

const LONGEST_CHARACTER = 16; // In code units. Text with thousands of accents on a letter takes minutes to measure.
const graphemes = new Intl.Segmenter();

/** Text without case or accents. Lower case alone would keep the Greek final sigma apart, and the sharp s. */
const fold = (text) => text.normalize("NFKD").toLowerCase().toUpperCase().replace(/[\u0300-\u036f]/g, "");

/** Makes text run in the direction of its first letter, as dir="auto" does for an element. */
const isolate = (text) => `\u2068${text}\u2069`;

const counted = (count, one, many = `${one}s`) => `${count.toLocaleString()} ${count === 1 ? one : many}`;

/**
 * The text, or else as much as fits of its first `most` characters, with an ellipsis. A character is
 * a grapheme cluster, so an emoji, a flag or a letter with its accents stays whole.
 */
function shorten(text, most, fits = () => true) {
  if (text.length <= most && fits(text)) return text;
  const [start, ends] = [text.slice(0, most * LONGEST_CHARACTER), []];
  for (const { index } of graphemes.segment(start)) if (ends.push(index) > most) break;
  if (ends.length <= most && start === text && fits(text)) return text;
  const cut = (count) => `${text.slice(0, ends[count]).trimEnd()}…`;
  let [low, high] = [0, ends.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(cut(middle))) low = middle;
    else high = middle - 1;
  }
  return cut(low);
}

