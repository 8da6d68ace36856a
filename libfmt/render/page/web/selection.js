// The samples that the controls select, as a weight for each row and then for each stack.

const COUNT = 0;
const TOTAL = 1;

/**
 * How long a lasting cell has run when a slice begins, in nanoseconds. The timeline's ends are open: an event
 * that began before the first slice counts towards that slice.
 * @param {Samples} samples
 * @param {number} index among the lasting cells
 * @param {number} edge the slice
 */
function elapsedAt({ lasting, slice, sliceNanos }, index, edge) {
  const slices = edge - slice[lasting.cell[index]];
  return slices > 0 ? Math.min(lasting.lead[index] + (slices - 1) * sliceNanos, lasting.length[index]) : 0;
}

/**
 * The part of a value that falls before `elapsed`, rounded as sample_cut in the library rounds it.
 * @param {bigint} value
 * @param {number} elapsed
 * @param {number} length
 * @returns {bigint}
 */
function partBefore(value, elapsed, length) {
  if (value < 0) return -partBefore(-value, elapsed, length);
  return (value * BigInt(elapsed) + BigInt(length) - 1n) / BigInt(length);
}

/**
 * By row: what it weighs from one slice up to another.
 * @param {Kind} kind
 * @param {number} role
 * @param {number} from
 * @param {number} to
 */
function weighRows(kind, role, from, to) {
  const samples = kind.samples();
  const { rows, firstCell, slice, pair, values, lasting } = samples;
  const { limbs } = values[role];
  const weights = new Amounts(rows);
  const startsInside = (/** @type {number} */ cell) => slice[cell] >= from && slice[cell] < to;
  for (let row = 0; row < rows; row++)
    for (let cell = firstCell[row]; cell < firstCell[row + 1]; cell++)
      if (startsInside(cell)) weights.add(row, limbs[2 * pair[cell]], limbs[2 * pair[cell] + 1]);
  // So far, a lasting cell counts whole where it starts. That is wrong for those that cross an end of the span.
  lasting.cell.forEach((cell, i) => {
    const [first, last] = [elapsedAt(samples, i, from), elapsedAt(samples, i, to)];
    const length = lasting.length[i];
    if (first === last || last - first === length) return;
    const value = values[role].exactly(pair[cell]);
    const inside = partBefore(value, last, length) - partBefore(value, first, length);
    weights.addExactly(lasting.row[i], startsInside(cell) ? inside - value : inside);
  });
  return weights;
}

/**
 * By row: whether its labels and its idleness let it count.
 * @param {Kind} kind
 * @param {Uint8Array} keptGroups
 * @param {boolean} hideIdle
 */
function keptRows(kind, keptGroups, hideIdle) {
  const { rows, group, idle } = kind.samples();
  const kept = new Uint8Array(rows);
  for (let row = 0; row < rows; row++) kept[row] = Number(keptGroups[group[row]] && !(hideIdle && idle[row]));
  return kept;
}

/**
 * Adds up the kept rows into `count` places. A plain profile has one series of sums, its values. A comparison
 * has four: the new side's values, the base's with their sign restored, and the variances of both.
 * @param {Profile} profile
 * @param {Weighed} weighed
 * @param {Uint8Array} kept by row
 * @param {Int32Array} placeOf by row
 * @param {number} count
 */
function sumRows({ isBase, isDiff }, { kind, role, weights: { limbs } }, kept, placeOf, count) {
  const { rows, group, variances } = kind.samples();
  const series = Array.from({ length: isDiff ? 4 : 1 }, () => new Amounts(count));
  for (let row = 0; row < rows; row++) {
    if (!kept[row]) continue;
    const side = isBase[group[row]];
    const sign = side ? -1 : 1;
    series[side].add(placeOf[row], sign * limbs[2 * row], sign * limbs[2 * row + 1]);
    if (isDiff) series[2 + side].add(placeOf[row], variances[role * rows + row], 0);
  }
  return series;
}

/**
 * One weight of one kind, in one span of time.
 * @param {Kind} kind
 * @param {number} role
 * @param {number} from
 * @param {number} to
 */
function weigh(kind, role, from, to) {
  const column = /** @type {Column} */ (kind.columns[role]);
  return { kind, role, column, from, to, weights: weighRows(kind, role, from, to) };
}

/** @typedef {ReturnType<typeof weigh>} Weighed */

/**
 * The sizes of the values; the same sums where none is negative.
 * @param {StackSums} sums
 */
function magnitudes(sums) {
  const { amounts } = sums;
  /** @type {Amounts | undefined} */
  let sizes;
  for (let stack = 0; 2 * stack < amounts.limbs.length; stack++) {
    if (amounts.about(stack) >= 0) continue;
    sizes ??= Object.assign(new Amounts(0), { limbs: amounts.limbs.slice() });
    sizes.add(stack, -2 * sizes.limbs[2 * stack], -2 * sizes.limbs[2 * stack + 1]);
  }
  return sizes ? new StackSums(sizes) : sums;
}

/**
 * The sum of each stack's shares of both sides, so that what vanished keeps a width.
 * @param {StackSums[]} sides
 * @param {number[]} wholes
 */
function addedShares(sides, wholes) {
  const stacks = sides[0].amounts.limbs.length / 2;
  const shares = new Amounts(stacks);
  // Whole numbers add up without error, so that no width is lost in a subtraction.
  const scale = 2 ** 50 / (sides[0].whole / wholes[0] + sides[1].whole / wholes[1] || 1);
  sides.forEach(({ amounts }, side) => {
    for (let stack = 0; stack < stacks; stack++)
      shares.add(stack, Math.ceil((amounts.about(stack) / wholes[side]) * scale), 0);
  });
  return new StackSums(shares);
}

/**
 * What shares are of.
 * @param {Profile} profile
 * @param {Column} column
 * @param {number[]} sizes of each series
 */
function scaleOf({ isDiff }, column, sizes) {
  const baseWhole = sizes[1] || sizes[0] || 1;
  const whole = sizes[1] && column.workRatio ? baseWhole * column.workRatio : sizes[0] || baseWhole;
  return { column, isDiff, sizes, baseWhole, whole };
}

/** @typedef {ReturnType<typeof scaleOf>} Scale */

/**
 * @param {Profile} profile
 * @param {Weighed} weighed
 * @param {Uint8Array} kept
 * @param {string} widths in a comparison: "both", "new" or "base"
 */
function select(profile, weighed, kept, widths) {
  const { kind, role, column, from, to } = weighed;
  const byStack = (/** @type {Weighed} */ what) =>
    sumRows(profile, what, kept, kind.samples().stack, profile.tree.stacks).map(
      (amounts) => new StackSums(amounts),
    );
  const series = byStack(weighed);
  const sizes = series.map(magnitudes);
  const [size, baseSize = size] = sizes;
  const scale = scaleOf(
    profile,
    column,
    sizes.map(({ whole }) => whole),
  );
  const hasCounts = role === TOTAL && kind.columns[COUNT] && !profile.isDiff;
  return {
    kind,
    scale,
    series,
    size,
    baseSize,
    /** the counts beside a total */
    counts: hasCounts ? byStack(weigh(kind, COUNT, from, to))[0] : undefined,
    /** what frames are drawn by */
    width:
      !profile.isDiff || widths === "new"
        ? size
        : widths === "base"
          ? baseSize
          : addedShares([size, baseSize], [scale.whole, scale.baseWhole]),
    hasNegatives: size !== series[0],
  };
}

/** @typedef {ReturnType<typeof select>} Selected */

/**
 * Whether any of the stacks from `first` up to `end` has a weight, on either side.
 * @param {Selected} selected
 * @param {number} first
 * @param {number} end
 */
function hasWeight({ size, baseSize }, first, end) {
  return size.between(first, end) > 0 || (baseSize !== size && baseSize.between(first, end) > 0);
}
