// Names and figures, as people read them.

/** @type {[string, number][][]} by a unit's dimension */
const HUMAN_UNITS = [
  [],
  [
    ["ns", 1],
    ["\u00b5s", 1e3],
    ["ms", 1e6],
    ["s", 1e9],
    ["h", 3.6e12],
  ],
  ["B", "KiB", "MiB", "GiB", "TiB", "PiB"].map((symbol, i) => [symbol, 1024 ** i]),
];

const PACKAGE = /^(?:[a-z][\w.@-]*\/)+(?=[A-Za-z_$])|^(?:[a-z][a-z\d_]*\.){2,}(?=[A-Z])/;

/**
 * Control characters have no glyphs, so each is shown by its symbol.
 * @param {string} text
 */
function visible(text) {
  return text.replace(/\p{Cc}/gu, (control) => {
    const code = control.charCodeAt(0);
    return code < 128 ? String.fromCharCode(0x2400 + Math.min(code, 33)) : `\\x${code.toString(16)}`;
  });
}

/** @param {string} name */
function packageOf(name) {
  return PACKAGE.exec(name)?.[0] ?? "";
}

/** @param {string} name */
function shortName(name) {
  return name.slice(packageOf(name).length);
}

/** @param {string} digits */
function withCommas(digits) {
  return digits.replace(/\B(?=(\d{3})+$)/g, ",");
}

/**
 * @param {bigint} value
 * @param {Column} column
 */
function exactNumber(value, { scale }) {
  const digits = (value < 0 ? -value : value).toString().padStart(scale + 1, "0");
  const fraction = digits.slice(digits.length - scale).replace(/0+$/, "");
  return (
    (value < 0 ? "-" : "") + withCommas(digits.slice(0, digits.length - scale)) + (fraction && `.${fraction}`)
  );
}

/** @param {Column} column */
function unitWord({ name, unit }) {
  return visible(unit && unit !== "count" ? unit : name.endsWith("_samples") ? "samples" : name);
}

/**
 * @param {bigint} value
 * @param {Column} column
 */
function exactAmount(value, column) {
  const number = exactNumber(value, column);
  const word = unitWord(column);
  return `${number} ${number === "1" && word === "samples" ? "sample" : word}`;
}

/**
 * Three digits and a unit, for a time in nanoseconds or a size in bytes.
 * @param {number} value
 * @param {number} dimension
 */
function inHumanUnits(value, dimension) {
  const units = HUMAN_UNITS[dimension];
  const [symbol, size] = units.findLast((unit) => Math.abs(value) >= unit[1]) ?? units[0];
  const scaled = Math.abs(value / size);
  const rounded = Number((value / size).toFixed(scaled < 10 ? 2 : scaled < 100 ? 1 : 0));
  return value ? `${scaled < 1000 ? rounded : withCommas(String(rounded))} ${symbol}` : "0";
}

/**
 * @param {bigint} value
 * @param {Column} column
 */
function briefAmount(value, column) {
  if (!column.dimension) return exactNumber(value, column);
  return inHumanUnits((Number(value) / 10 ** column.scale) * column.size, column.dimension);
}

/**
 * @param {bigint} value
 * @param {Column} column
 */
function fullAmount(value, column) {
  const exact = exactAmount(value, column);
  return column.dimension && value ? `${briefAmount(value, column)} (${exact})` : exact;
}

/** @param {number} share from 0 to 1 */
function percent(share, places = 2) {
  const text = (100 * share).toFixed(places);
  return share > 0 && !Number(text) ? `<${(10 ** -places).toFixed(places)}%` : `${text}%`;
}

/** @param {number} change of a share, which is shown in percentage points */
function points(change) {
  const text = Math.abs(100 * change).toFixed(2);
  return `${Number(text) ? (change > 0 ? "+" : "-") : ""}${text} pp`;
}
