// The graph as a PNG image, with a caption that says what it shows.

const TALLEST_IMAGE = 16000;

/**
 * @param {State} state
 * @param {Scene} scene
 * @param {Choice} choice
 * @returns {string[]} lines
 */
function captionOf({ direction, own, search }, { boxes, zoomed }, { filters, hideIdle }) {
  const selection = [
    byId("total").textContent,
    ...[...filters].map(([key, value]) => `${visible(key)}: ${valueText(key, value)}`),
    hideIdle && !byId("idle").hidden && "without idle threads",
    own && "own code only",
    direction === "up" && "bottom-up",
    search && `${visible(search)}: ${byId("matched").textContent}`,
  ];
  const whole = selection.filter(Boolean).join(" \u00b7 ");
  if (zoomed.name < 0) return [whole];
  const figures = describeWeight(boxes.weigh(zoomed, boxes.selected.series), 0).slice(0, 2);
  return [`${shortName(boxes.nameOf(zoomed))}: ${figures.join(" \u2192 ")}`, `of ${whole}`];
}

/**
 * Saves the rows from `lowest` on, as many as a canvas holds, under a heading and above the legend.
 * @param {Scene} scene
 * @param {Row[]} rows
 * @param {number} lowest
 * @param {string[]} heading the title, and then the lines of a caption
 */
function saveImage(scene, rows, lowest, [title, ...caption]) {
  const [ratio, margin, head, foot] = [2, 12, 38 + 16 * caption.length, 30];
  const most = Math.floor((TALLEST_IMAGE / ratio - head - foot) / ROW_HEIGHT);
  // A few hairlines can make a graph many times as high as all that can be read in it.
  const end = rows.findLastIndex(({ placed }) => placed.some(({ width }) => width >= 2)) + 1;
  const start = Math.max(Math.min(lowest, end - most), 0);
  const shown = rows.slice(start, Math.min(start + most, end));
  const width = Math.max(rows[0]?.placed[0].width ?? 0, 300) + 2 * margin;
  const height = head + shown.length * ROW_HEIGHT + foot;
  const canvas = element("canvas", {});
  const context = prepareCanvas(canvas, width, height, ratio);
  context.fillStyle = themeColour("paper");
  context.fillRect(0, 0, width, height);
  context.translate(margin, 0);
  shown.forEach((row, i) =>
    paintRow(context, scene, row, head + ROW_HEIGHT * (scene.icicle ? i : shown.length - 1 - i)),
  );
  let x = 0;
  for (const { text, colour } of legendOf(scene.boxes.profile, scene.boxes.selected)) {
    context.fillStyle = colour ?? "transparent";
    context.fillRect(x, height - foot / 2 - 5, 10, 10);
    x += colour ? 14 : 0;
    context.fillStyle = themeColour("faint");
    context.fillText(text, x, height - foot / 2);
    x += context.measureText(text).width + 10;
  }
  caption.forEach((line, i) => context.fillText(line, 0, 38 + 16 * i, width - 2 * margin));
  context.fillStyle = themeColour("ink");
  context.font = "600 16px system-ui, sans-serif";
  context.fillText(title, 0, 18, width - 2 * margin);
  element("a", { href: canvas.toDataURL(), download: "flame-graph.png" }).click();
}
