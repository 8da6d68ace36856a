// Colours follow from a box's name, types and figures alone, so they are the same on every run.

/** By prof_frame_type: a name, and async-profiler's hue with a saturation and a lightness. */
const FRAME_TYPES = [
  { name: "", hsl: [215, 12, 80] },
  { name: "interpreted", hsl: [120, 48, 82] },
  { name: "compiled", hsl: [120, 66, 64] },
  { name: "inlined", hsl: [180, 58, 61] },
  { name: "native", hsl: [0, 76, 70] },
  { name: "C++", hsl: [60, 62, 58] },
  { name: "kernel", hsl: [33, 92, 55] },
  { name: "C1 compiled", hsl: [76, 70, 73] },
  { name: "waker", hsl: [230, 75, 76] },
];
const [UNKNOWN, INTERPRETED, COMPILED, INLINED, NATIVE, CPP, , C1] = FRAME_TYPES.keys();

const MATCH_COLOUR = "#f56ef5";
const CHOSEN_COLOUR = "#a99bff";
const NARROW_COLOUR = "#8a939f66";
const LABEL_COLOUR = "#101214";

/** @param {number[]} hsl */
function hslColour([hue, saturation, lightness], lighter = 0) {
  return `hsl(${hue} ${saturation}% ${lightness + lighter}%)`;
}

/**
 * From 0 to 1.
 * @param {string} text
 */
function textHash(text) {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) >>> 0) / 2 ** 32;
}

/**
 * A Java method's tiers share a box, which takes its type by async-profiler's rule.
 * @param {number[]} mix
 */
function leadingType(mix) {
  const java = mix[INTERPRETED] + mix[COMPILED] + mix[INLINED] + mix[C1];
  if (java < 0.5) return mix.indexOf(Math.max(...mix));
  if (mix[INLINED] * 3 >= java) return INLINED;
  if (mix[C1] * 2 >= java) return C1;
  return mix[INTERPRETED] * 2 >= java ? INTERPRETED : COMPILED;
}

/**
 * Blue for less and orange for more, which stay apart with every common colour blindness.
 * @param {number} change from -1, for gone, to 1, for new
 */
function changeColour(change) {
  const strength = Math.abs(change) ** 0.75;
  const far = change > 0 ? [255, 128, 16] : [64, 148, 255];
  // What has not changed lets the background through, and so stays quiet in either theme.
  return `rgba(${far.map((channel) => Math.round(202 + (channel - 202) * strength))},${0.72 + 0.28 * strength})`;
}

/**
 * Where a profile has no frame types, code of one package shares a hue.
 * @param {string} name
 */
function packageColour(name) {
  const family =
    packageOf(name) || (/\(([^:()]+)(?::\d+)*\)$/.exec(name) ?? /^(.+?)(?:::|[.`_])/.exec(name))?.[1];
  // Hues stop short of those that mark matches.
  return hslColour(
    [Math.round(350 + 230 * textHash(family ?? name)) % 360, 68, 70],
    Math.round(8 * textHash(name)),
  );
}

/**
 * @param {Boxes} boxes
 * @param {Box} box
 */
function colourOf(boxes, box) {
  const { profile, selected } = boxes;
  if (profile.isDiff) {
    const part = selected.series.map((sums) => boxes.about(box, sums));
    const { change, real } = changeOf(selected.scale, part);
    const both = Math.abs(part[0] / selected.scale.whole) + Math.abs(part[1] / selected.scale.baseWhole);
    return changeColour(real ? change / both : 0);
  }
  if (selected.hasNegatives) return changeColour(boxes.about(box, selected.series[0]) / box.width);
  const name = profile.names[box.name];
  const type = leadingType(boxes.typeMix(box));
  if (box.name < 0) return hslColour(FRAME_TYPES[UNKNOWN].hsl);
  if (type === UNKNOWN && !profile.types.size && !name.startsWith("[")) return packageColour(name);
  return hslColour(FRAME_TYPES[type].hsl, Math.round(8 * textHash(name)) - 3);
}

/**
 * @param {Profile} profile
 * @param {Selected} selected
 * @returns {{text: string, colour?: string}[]}
 */
function legendOf(profile, { hasNegatives, scale: { column } }) {
  /** @type {(heading: string, steps: [string, number][]) => {text: string, colour?: string}[]} */
  const scale = (heading, steps) => [
    { text: heading },
    ...steps.map(([text, change]) => ({ text, colour: changeColour(change) })),
  ];
  if (profile.isDiff) {
    return scale(`Change in ${column.workRatio ? "weight" : "share"}, callees included:`, [
      ["gone", -1],
      ["halved", -1 / 3],
      ["same or noise", 0],
      ["doubled", 1 / 3],
      ["new", 1],
    ]);
  }
  if (hasNegatives)
    return scale("Sum, callees included:", [
      ["negative", -1],
      ["zero", 0],
      ["positive", 1],
    ]);
  if (!profile.types.size) return [{ text: "Colour by package" }];
  return FRAME_TYPES.filter(({ name }, type) => name && profile.types.has(type)).map(({ name, hsl }) => ({
    text: name,
    colour: hslColour(hsl),
  }));
}
