// The selection's weight over time, in bars. Positions are slices.

const NARROWEST_BAR = 4;
const FEWEST_BARS = 60;
const SAMPLES_IN_A_BAR = 8;

/**
 * The slices between two times in milliseconds, or all of them if there is none between.
 * @param {Profile} profile
 * @param {string} from
 * @param {string} to
 */
function slicesBetween({ slices, sliceLength }, from, to) {
  const first = Math.max(Math.floor(Number(from) / sliceLength), 0);
  const end = to ? Math.min(Math.ceil(Number(to) / sliceLength), slices) : slices;
  return first < end ? [first, end] : [0, slices];
}

/**
 * The least multiple of `unit` that is at least `least`, and is 1, 2 or 5 times a power of ten.
 * @param {number} least
 * @param {number} unit such a number itself
 */
function roundUp(least, unit) {
  for (let power = 1; ; power *= 10)
    for (const round of [power, 2 * power, 5 * power]) if (round >= least && round % unit === 0) return round;
}

/**
 * Bars are as narrow as looks well, but wider where samples are few, since a comb shows no trend. Samples
 * that last leave no such gaps.
 * @param {Profile} profile
 * @param {Kind} kind
 * @param {number} shown how many slices
 * @param {number} pixels
 */
function slicesInBar({ slices, sliceLength }, kind, shown, pixels) {
  const { slice, lasting } = kind.samples();
  const filled = lasting.cell.length ? Infinity : (slice.length * shown) / slices / SAMPLES_IN_A_BAR;
  const bars = Math.max(Math.min(Math.max(filled, FEWEST_BARS), pixels / NARROWEST_BAR), 1);
  return roundUp((shown / bars) * sliceLength, sliceLength) / sliceLength;
}

/**
 * By bar, from the start of the timeline: roughly what it weighs. A sample that lasts is shared among its bars.
 * @param {Profile} profile
 * @param {Kind} kind
 * @param {number} role
 * @param {Uint8Array} kept by row
 * @param {number} size of a bar
 * @param {Uint8Array} [only] by stack
 */
function sumByBar({ slices }, kind, role, kept, size, only) {
  const samples = kind.samples();
  const { rows, stack, firstCell, slice, pair, values, lasting } = samples;
  const sums = new Float64Array(Math.ceil(slices / size));
  const amounts = values[role];
  for (let row = 0, next = 0; row < rows; row++) {
    if (!kept[row] || (only && !only[stack[row]])) continue;
    for (let cell = firstCell[row]; cell < firstCell[row + 1]; cell++) {
      while (next < lasting.cell.length && lasting.cell[next] < cell) next++;
      const value = Math.abs(amounts.about(pair[cell]));
      let bar = Math.floor(slice[cell] / size);
      if (next === lasting.cell.length || lasting.cell[next] !== cell) {
        sums[bar] += value;
        continue;
      }
      for (let given = 0; given < value && bar < sums.length; bar++) {
        const upToEnd = Math.ceil(
          value * (elapsedAt(samples, next, (bar + 1) * size) / lasting.length[next]),
        );
        sums[bar] += upToEnd - given;
        given = upToEnd;
      }
    }
  }
  return sums;
}

/**
 * A weight for each second. Time for each second is how many cores or threads were at it.
 * @param {number} perMillisecond
 * @param {Weighed} weighed
 */
function rateText(perMillisecond, { kind, column }) {
  const rate = inBaseUnits(perMillisecond * 1000, column);
  if (column.dimension === TIME)
    return `${threeDigits(rate / 1e9)} ${kind.name === "cpu" ? "cores" : "threads"}`;
  return perSecondText(rate, column.dimension);
}
