// Figures in words, and the tooltip that shows them.

/**
 * @param {Tally} tally
 * @param {number} item
 * @returns {string[]} one text, or those of the base, the new profile and the change
 */
function describeWeight(tally, item) {
  const { column, whole, baseWhole, isDiff } = tally.scale;
  const side = (/** @type {number} */ series, /** @type {number} */ all) => {
    const value = tally.series[series].exactly(item);
    return `${percent(Number(value) / all)} \u00b7 ${fullAmount(value, column)}`;
  };
  if (!isDiff) return [side(0, whole)];
  const { change, error, real, presence } = tally.change(item);
  const verdict = [presence, !real && error > 0 && `noise: within \u00b1${(100 * error).toFixed(2)}`].filter(
    Boolean,
  );
  return [
    side(1, baseWhole),
    side(0, whole),
    points(change) + (verdict.length ? ` (${verdict.join("; ")})` : ""),
  ];
}

/** @param {string[]} figures as `describeWeight` gives them */
function sharesIn(figures) {
  return figures
    .slice(0, 2)
    .map((text) => text.split(" ")[0])
    .join(" \u2192 ");
}

/**
 * @param {Scene} scene
 * @param {Box} box
 * @returns {string[][]} terms and their values
 */
function describeBox({ boxes, zoomed, matched }, box) {
  const { selected } = boxes;
  const { isDiff } = selected.scale;
  const figures = (/** @type {string[]} */ terms, /** @type {boolean} */ self) =>
    describeWeight(boxes.weigh(box, selected.series, self), 0).map((text, i) => [terms[i], text]);
  const lines = figures(isDiff ? ["Base", "New", "Change"] : ["Total"], false);
  if (!boxes.upward && box.name >= 0)
    lines.push(...figures(isDiff ? ["Base self", "New self", "Self change"] : ["Self"], true));
  const countColumn = selected.kind.columns[COUNT];
  if (selected.counts && countColumn)
    lines.push(["Count", exactAmount(boxes.weigh(box, [selected.counts]).series[0].exactly(0), countColumn)]);
  if (isDiff) return lines;
  if (zoomed.level && box.level > zoomed.level)
    lines.push(["Of the zoomed frame", percent(box.width / zoomed.width)]);
  if (matched)
    lines.push(["Matched", `${percent(boxes.about(box, matched.width) / box.width)} of this frame`]);
  const types = boxes
    .typeMix(box)
    .map((share, type) => ({ share, name: FRAME_TYPES[type].name }))
    .filter(({ share, name }) => share && name)
    .sort((a, b) => b.share - a.share);
  if (types.length && boxes.profile.types.size)
    lines.push([
      "Type",
      types.map(({ share, name }) => (types.length > 1 ? `${percent(share, 0)} ${name}` : name)).join(", "),
    ]);
  return lines;
}

/**
 * @param {string} heading
 * @param {string[][]} lines terms and their values
 * @param {number} x
 * @param {number} y in the window
 */
function showTooltip(heading, lines, x, y) {
  const tooltip = byId("tooltip");
  const terms = lines.flatMap(([term, value]) => [element("dt", {}, term), element("dd", {}, value)]);
  tooltip.replaceChildren(element("strong", {}, heading), element("dl", {}, ...terms));
  tooltip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  tooltip.style.left = `${Math.max(Math.min(x + 12, innerWidth - width - 4), 0)}px`;
  tooltip.style.top = `${y + height + 22 < innerHeight ? y + 18 : Math.max(y - height - 14, 0)}px`;
}
