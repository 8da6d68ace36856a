// Weights by function or by label, and whether they changed by more than chance.

const STANDARD_ERRORS = 3;
const ROUNDING_ERROR = 1e-11;

/**
 * The variance of the change in a part's share. This is change_of_share in analysis/amount.c, which says why.
 * @param {number[]} part by series
 * @param {number[]} whole by series
 */
function varianceOfShares(part, whole) {
  const [now, before] = [0, 1].map((side) => {
    const all = Math.max(whole[side], 1);
    const share = part[side] / all;
    const [inside, outside] = [part[2 + side], whole[2 + side] - part[2 + side]];
    const own = ((1 - share) ** 2 * inside + share ** 2 * outside) / all ** 2;
    return { share, own, coarseness: whole[2 + side] / all ** 2 };
  });
  const coarseness = now.coarseness + before.coarseness;
  const pooled =
    coarseness > 0 ? (before.share * now.coarseness + now.share * before.coarseness) / coarseness : 0;
  return Math.max(now.own + before.own, pooled * (1 - pooled) * coarseness);
}

/**
 * How a part's share changed, how far chance alone can move it, and whether it went beyond that.
 * @param {Scale} scale
 * @param {number[]} part by series
 * @param {number} runNoise the standard error that differences between runs give the change
 */
function changeOf({ sizes, whole, baseWhole, column }, part, runNoise = 0) {
  const change = part[0] / whole - part[1] / baseWhole;
  const variance = column.workRatio
    ? part[2] / whole ** 2 + part[3] / baseWhole ** 2
    : varianceOfShares(part, sizes);
  const error = STANDARD_ERRORS * Math.sqrt(Math.max(variance, runNoise ** 2));
  const presence = part[0] && !part[1] ? "new" : part[1] && !part[0] ? "gone" : "";
  return { change, error, real: Math.abs(change) > error + ROUNDING_ERROR, presence };
}

/** The weights of numbered items, such as functions. */
class Tally {
  /** @type {number[] | undefined} by item, as `changeOf` takes it */
  runNoise;

  /**
   * @param {Scale} scale
   * @param {Amounts[]} series as `sumRows` lists them
   */
  constructor(scale, series) {
    this.scale = scale;
    this.series = series;
  }

  /** @param {number} item */
  change(item) {
    return changeOf(
      this.scale,
      this.series.map((amounts) => amounts.about(item)),
      this.runNoise?.[item],
    );
  }

  /** @param {number} item */
  share(item) {
    return this.series[0].about(item) / this.scale.whole;
  }

  /** Those that have a weight. */
  items() {
    const [value, base] = this.series;
    return [...Array(value.limbs.length / 2).keys()].filter((item) => value.about(item) || base?.about(item));
  }
}

/** A tally of ranges of stacks. A stack counts once for an item, however often it is added. */
class StackTally extends Tally {
  /**
   * @param {{scale: Scale, series: StackSums[]}} selected
   * @param {number} count
   */
  constructor({ scale, series }, count) {
    super(
      scale,
      series.map(() => new Amounts(count)),
    );
    this.sums = series;
    /** By item: the stack after the last one that it counts. */
    this.reached = new Int32Array(count);
  }

  /**
   * Ranges must come in preorder, so that one inside an earlier one is seen to be counted already.
   * @param {number} item
   * @param {number} first
   * @param {number} end
   */
  add(item, first, end) {
    if (first < this.reached[item]) return;
    this.reached[item] = end;
    for (let i = 0; i < this.sums.length; i++) this.series[i].addStacks(item, this.sums[i], first, end);
  }
}

/**
 * @param {Profile} profile
 * @param {Selected} selected
 */
function tallyFunctions({ tree, names, runNoise }, selected) {
  const { nodes, stacks, name, first, end, leaf } = tree;
  const self = new StackTally(selected, names.length);
  const total = new StackTally(selected, names.length);
  for (let stack = 0; stack < stacks; stack++) self.add(name[leaf[stack]], stack, stack + 1);
  for (let node = 1; node < nodes; node++) {
    if (hasWeight(selected, first[node], end[node])) total.add(name[node], first[node], end[node]);
    else node = leaf[end[node] - 1];
  }
  const noise = runNoise.find(({ column }) => column === selected.scale.column.name);
  [self.runNoise, total.runNoise] = [noise?.self, noise?.total];
  return { self, total };
}

/**
 * Callers and callees, each as two tallies: at any call of the function, and at its outermost call in a stack,
 * where its graphs start. Its calls to itself are left out.
 * @param {Profile} profile
 * @param {Selected} selected
 * @param {number} chosen
 */
function tallyNeighbours({ tree, names }, selected, chosen) {
  const { nodes, name, parent, first, end } = tree;
  const [callers, callees] = [0, 1].map(() => [0, 1].map(() => new StackTally(selected, names.length)));
  let outermost = -1;
  let recurs = false;
  for (let node = 1; node < nodes; node++) {
    const caller = parent[node] ? name[parent[node]] : -1;
    if (name[node] === chosen) {
      if (outermost < 0 || first[node] >= end[outermost]) outermost = node;
      else recurs ||= hasWeight(selected, first[node], end[node]);
      if (caller < 0 || caller === chosen) continue;
      callers[0].add(caller, first[node], end[node]);
      if (node === outermost) callers[1].add(caller, first[node], end[node]);
    } else if (caller === chosen) {
      callees[0].add(name[node], first[node], end[node]);
      if (parent[node] === outermost) callees[1].add(name[node], first[node], end[node]);
    }
  }
  return { callers, callees, recurs };
}
