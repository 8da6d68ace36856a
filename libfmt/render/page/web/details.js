// The figures of one box, in words.

/**
 * @param {Selected} selected
 * @param {(sums: StackSums) => bigint} weigh
 * @param {{value: StackSums, base: StackSums | undefined}} sides
 * @returns {string[]} one text, or those of the base, the new profile and the change
 */
function describeWeight({ column, whole, baseWhole }, weigh, { value, base }) {
  const now = weigh(value);
  const share = Number(now) / whole;
  const text = `${percent(share)} \u00b7 ${fullAmount(now, column)}`;
  if (!base) return [text];
  const before = weigh(base);
  const baseShare = Number(before) / baseWhole;
  const verdict = before && !now ? " (gone)" : now && !before ? " (new)" : "";
  return [
    `${percent(baseShare)} \u00b7 ${fullAmount(before, column)}`,
    text,
    points(share - baseShare) + verdict,
  ];
}

/**
 * @param {Scene} scene
 * @param {Box} box
 * @returns {string[][]} terms and their values
 */
function describeBox({ boxes, zoomed, matched }, box) {
  const { selected } = boxes;
  const total = describeWeight(selected, (sums) => boxes.exactly(box, sums), selected);
  const self = describeWeight(selected, (sums) => boxes.exactly(box, sums, true), selected);
  const lines = (selected.base ? ["Base", "New", "Change"] : ["Total"]).map((term, i) => [term, total[i]]);
  if (!boxes.upward && box.name >= 0)
    lines.push(
      ...(selected.base ? ["Base self", "New self", "Self change"] : ["Self"]).map((term, i) => [
        term,
        self[i],
      ]),
    );
  const countColumn = selected.kind.columns[COUNT];
  if (selected.counts && countColumn)
    lines.push(["Count", exactAmount(boxes.exactly(box, selected.counts), countColumn)]);
  if (selected.base) return lines;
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
 * @param {Scene} scene
 * @param {Box} box
 * @param {number} x
 * @param {number} y in the window
 */
function showTooltip(scene, box, x, y) {
  const tooltip = byId("tooltip");
  const lines = describeBox(scene, box).flatMap(([term, value]) => [
    element("dt", {}, term),
    element("dd", {}, value),
  ]);
  tooltip.replaceChildren(element("strong", {}, scene.boxes.nameOf(box)), element("dl", {}, ...lines));
  tooltip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  tooltip.style.left = `${Math.max(Math.min(x + 12, innerWidth - width - 4), 0)}px`;
  tooltip.style.top = `${y + height + 22 < innerHeight ? y + 18 : Math.max(y - height - 14, 0)}px`;
}
