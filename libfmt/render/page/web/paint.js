// Lays boxes out in rows, and paints them.

const ROW_HEIGHT = 16;
const NARROWEST_BOX = 0.4;
const NARROWEST_LABEL = 22;

/**
 * @typedef {object} Scene what is to be drawn
 * @property {Boxes} boxes
 * @property {Box} zoomed
 * @property {boolean} icicle
 * @property {number} chosen a name, or -1
 * @property {Matches | undefined} matches
 * @property {ReturnType<typeof matchedSums> | undefined} matched
 */

/** @typedef {{box: Box, x: number, width: number}} Placed */
/** @typedef {{x: number, width: number, boxes: Box[]}} Strip neighbours too narrow to draw one by one */
/** @typedef {{placed: Placed[], strips: Strip[]}} Row */

/**
 * @param {Boxes} boxes
 * @param {Box} zoomed
 * @param {number} width
 * @returns {Row[]} by level
 */
function layOut(boxes, zoomed, width) {
  if (!zoomed.width) return [];
  /** @type {Row[]} */
  const rows = pathTo(zoomed).map((box) => ({ placed: [{ box, x: 0, width }], strips: [] }));
  const scale = width / zoomed.width;
  for (;;) {
    /** @type {Row} */
    const row = { placed: [], strips: [] };
    for (const parent of rows[rows.length - 1].placed) {
      let x = parent.x;
      /** @type {Strip | undefined} */
      let strip;
      for (const box of boxes.childrenOf(parent.box)) {
        const size = box.width * scale;
        if (size >= NARROWEST_BOX) {
          row.placed.push({ box, x, width: size });
          strip = undefined;
        } else {
          if (!strip) row.strips.push((strip = { x, width: 0, boxes: [] }));
          strip.width += size;
          strip.boxes.push(box);
        }
        x += size;
      }
    }
    if (!row.placed.length && !row.strips.length) return rows;
    rows.push(row);
  }
}

/**
 * @param {Strip} strip
 * @param {(box: Box, x: number, width: number) => unknown} visit
 */
function walkStrip({ x, width, boxes }, visit) {
  const scale = width / boxes.reduce((sum, box) => sum + box.width, 0);
  for (const box of boxes) {
    visit(box, x, box.width * scale);
    x += box.width * scale;
  }
}

/**
 * @param {Row} row
 * @param {number} position
 */
function placedIn({ placed, strips }, position) {
  const before = placed[countUpTo(placed, ({ x }) => x, position) - 1];
  if (before && position <= before.x + Math.max(before.width, 1)) return before;
  const strip = strips.find(({ x, width }) => x <= position && position <= x + width);
  /** @type {Placed | undefined} */
  let found;
  if (strip) walkStrip(strip, (box, x, width) => x <= position && (found = { box, x, width }));
  return found;
}

const graphemes = Intl.Segmenter && new Intl.Segmenter();

/**
 * The name, else the name without its package, else as much of that as fits, cut between characters.
 * @param {CanvasRenderingContext2D} context
 * @param {string} name
 * @param {number} room
 */
function fitLabel(context, name, room) {
  // A huge name is not measured whole.
  const fits = (/** @type {string} */ text) =>
    text.length < 4 * room && context.measureText(text).width <= room;
  if (fits(name)) return name;
  const short = shortName(name).slice(0, 4 * room);
  if (short !== name && fits(short)) return short;
  const plain = !graphemes || /^[ -~]*$/.test(short);
  const characters = plain ? [...short] : Array.from(graphemes.segment(short), (part) => part.segment);
  const cut = (/** @type {number} */ count) => `${characters.slice(0, count).join("")}\u2026`;
  const count = countUpTo([...characters.keys()], (index) => Number(!fits(cut(index + 1))), 0);
  return count > 1 ? cut(count) : "";
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {Row} row
 * @param {number} top
 */
function paintRow(context, { boxes, zoomed, chosen, matches }, { placed, strips }, top) {
  const ratio = context.getTransform().a;
  const snap = (/** @type {number} */ position) => Math.round(position * ratio) / ratio;
  const y = snap(top);
  const height = snap(top + ROW_HEIGHT - 1) - y;
  for (const { box, x, width } of placed) {
    context.globalAlpha = box.level < zoomed.level ? 0.55 : 1;
    box.colour ||= colourOf(boxes, box);
    context.fillStyle = matches?.byName[box.name]
      ? MATCH_COLOUR
      : chosen >= 0 && box.name === chosen
        ? CHOSEN_COLOUR
        : box.colour;
    if (width < 3) context.fillRect(x, y, width, height);
    else context.fillRect(snap(x), y, snap(x + width) - snap(x) - 1 / ratio, height);
    context.globalAlpha = 1;
    if (width < NARROWEST_LABEL) continue;
    context.fillStyle = LABEL_COLOUR;
    context.fillText(fitLabel(context, boxes.nameOf(box), width - 5), snap(x + 3), y + height / 2 + 0.5);
  }
  context.fillStyle = NARROW_COLOUR;
  for (const strip of strips) context.fillRect(strip.x, y, strip.width, height);
  if (!matches) return;
  context.fillStyle = MATCH_COLOUR;
  // A strip can have thousands of matches in one pixel, which is painted once.
  let painted = 0;
  for (const strip of strips)
    walkStrip(strip, (box, x) => {
      if (x < painted || !matches.byName[box.name]) return;
      const left = Math.floor(x * ratio) / ratio;
      context.fillRect(left, y, 1 / ratio, height);
      painted = left + 1 / ratio;
    });
}
