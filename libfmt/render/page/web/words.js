// Names and figures, as people read them.

const [TIME, BYTES] = [1, 2];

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

/**
 * @param {bigint} value
 * @param {Column} column
 */
function exactAmount(value, column) {
  const number = exactNumber(value, column);
  const word = visible(column.noun);
  return `${number} ${number === "1" ? word.replace(/^(sample|event|contention|byte)s$/, "$1") : word}`;
}

/** @param {number} value */
function threeDigits(value) {
  const size = Math.abs(value);
  if (size >= 100) return withCommas(value.toFixed(0));
  return String(Number(size < 1 ? value.toPrecision(2) : value.toFixed(size < 10 ? 2 : 1)));
}

/**
 * Three digits and a unit, for a time in nanoseconds or a size in bytes.
 * @param {number} value
 * @param {number} dimension
 */
function inHumanUnits(value, dimension) {
  const units = HUMAN_UNITS[dimension];
  const [symbol, size] = units.findLast((unit) => Math.abs(value) >= unit[1]) ?? units[0];
  return value ? `${threeDigits(value / size)} ${symbol}` : "0";
}

/**
 * @param {number} rate
 * @param {number} dimension
 */
function perSecondText(rate, dimension) {
  return `${dimension ? inHumanUnits(rate, dimension) : threeDigits(rate)}/s`;
}

/**
 * In nanoseconds, bytes, or the column's own unit.
 * @param {number} value
 * @param {Column} column
 */
function inBaseUnits(value, { scale, size }) {
  return (value / 10 ** scale) * size;
}

/**
 * @param {bigint} value
 * @param {Column} column
 */
function briefAmount(value, column) {
  if (!column.dimension) return exactNumber(value, column);
  return inHumanUnits(inBaseUnits(Number(value), column), column.dimension);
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

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${withCommas(String(count))} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} milliseconds a length of time */
function timeText(milliseconds) {
  return inHumanUnits(milliseconds * 1e6, TIME);
}

/** @param {number} milliseconds from the start */
function clockText(milliseconds) {
  const seconds = milliseconds / 1000;
  if (seconds >= 86400 && seconds % 3600 === 0) return `${seconds / 3600} h`;
  return seconds >= 3600 && seconds % 60 === 0 ? `${seconds / 60} min` : `${seconds} s`;
}

/**
 * @param {number} from
 * @param {number} to
 */
function spanText(from, to) {
  return `${clockText(from)} to ${clockText(to)}`;
}
