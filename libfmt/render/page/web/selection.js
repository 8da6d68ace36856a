// The samples that the controls select, as a weight for each stack.

const COUNT = 0;
const TOTAL = 1;

/**
 * The rows of a kind that pass the pickers and the idle switch.
 * @param {Profile} profile
 * @param {Kind} kind
 * @param {string} pool
 * @param {string} source
 * @param {boolean} hideIdle
 */
function keptRows({ groups, tree }, kind, pool, source, hideIdle) {
  const { rows, stack, group } = kind.samples();
  const passes = (/** @type {string} */ wanted, /** @type {string} */ name) =>
    wanted === "*" || wanted === `=${name}`;
  const keptGroups = groups.map((labels) => passes(pool, labels.pool) && passes(source, labels.source));
  const kept = new Uint8Array(rows);
  for (let row = 0; row < rows; row++)
    kept[row] = Number(keptGroups[group[row]] && !(hideIdle && tree.idle[stack[row]]));
  return kept;
}

/**
 * By stack: the samples of the profile itself, or those of its base with their sign restored.
 * @param {Profile} profile
 * @param {Kind} kind
 * @param {number} role
 * @param {Uint8Array} kept
 * @param {number} from the first slice
 * @param {number} to the slice after the last
 * @param {boolean} ofBase
 */
function sumByStack({ groups, tree }, kind, role, kept, from, to, ofBase) {
  const { rows, stack, group, firstCell, slice, pair, values } = kind.samples();
  const { limbs } = values[role];
  const sign = ofBase ? -1 : 1;
  const amounts = new Amounts(tree.stacks);
  for (let row = 0; row < rows; row++) {
    if (!kept[row] || groups[group[row]].isBase !== ofBase) continue;
    for (let cell = firstCell[row]; cell < firstCell[row + 1]; cell++)
      if (slice[cell] >= from && slice[cell] < to)
        amounts.add(stack[row], sign * limbs[2 * pair[cell]], sign * limbs[2 * pair[cell] + 1]);
  }
  return new StackSums(amounts);
}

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
 * @param {Profile} profile
 * @param {Kind} kind
 * @param {number} role
 * @param {Uint8Array} kept
 * @param {number} from
 * @param {number} to
 * @param {string} widths in a comparison: "both", "new" or "base"
 */
function select(profile, kind, role, kept, from, to, widths) {
  const value = sumByStack(profile, kind, role, kept, from, to, false);
  const base = profile.isDiff ? sumByStack(profile, kind, role, kept, from, to, true) : undefined;
  const size = magnitudes(value);
  const baseSize = base ? magnitudes(base) : size;
  const baseWhole = baseSize.whole || size.whole || 1;
  const whole = (!profile.unscaled && size.whole) || baseWhole;
  const hasCounts = role === TOTAL && kind.columns[COUNT] && !base;
  return {
    kind,
    column: /** @type {Column} */ (kind.columns[role]),
    value,
    base,
    size,
    baseSize,
    /** the counts beside a total */
    counts: hasCounts ? sumByStack(profile, kind, COUNT, kept, from, to, false) : undefined,
    /** what shares are of */
    whole,
    baseWhole,
    /** what frames are drawn by */
    width:
      !base || widths === "new"
        ? size
        : widths === "base"
          ? baseSize
          : addedShares([size, baseSize], [whole, baseWhole]),
    hasNegatives: size !== value,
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

/**
 * Roughly, each pool's, each source's and the idle threads' share of a kind, for the controls.
 * @param {Profile} profile
 * @param {Kind} kind
 * @param {number} role
 */
function sharesOfKind({ groups, tree }, kind, role) {
  const { rows, stack, group, firstCell, pair, values } = kind.samples();
  const byGroup = new Float64Array(groups.length);
  let idle = 0;
  for (let row = 0; row < rows; row++) {
    let sum = 0;
    for (let cell = firstCell[row]; cell < firstCell[row + 1]; cell++)
      sum += Math.abs(values[role].about(pair[cell]));
    byGroup[group[row]] += sum;
    idle += tree.idle[stack[row]] * sum;
  }
  const whole = byGroup.reduce((a, b) => a + b, 0) || 1;
  const by = (/** @type {"pool" | "source"} */ key) => {
    /** @type {Map<string, number>} */
    const shares = new Map();
    groups.forEach(
      (labels, i) =>
        byGroup[i] && shares.set(labels[key], (shares.get(labels[key]) ?? 0) + byGroup[i] / whole),
    );
    return [...shares].sort((a, b) => b[1] - a[1]);
  };
  return { pool: by("pool"), source: by("source"), idle: idle / whole };
}
