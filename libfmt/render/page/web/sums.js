// Exact 64-bit sums at the speed of doubles: a value is kept as two limbs, low + high * LIMB.

const LIMB = 2 ** 27;

class Amounts {
  /** @param {number} count */
  constructor(count) {
    this.limbs = new Float64Array(2 * count);
  }

  /**
   * @param {number} index
   * @param {number} low
   * @param {number} high
   */
  add(index, low, high) {
    this.limbs[2 * index] += low;
    this.limbs[2 * index + 1] += high;
  }

  /**
   * @param {number} index
   * @param {bigint} value
   */
  addExactly(index, value) {
    this.add(index, Number(value % BigInt(LIMB)), Number(value / BigInt(LIMB)));
  }

  /**
   * Adds the weight of the stacks from `first` up to `end`.
   * @param {number} index
   * @param {StackSums} sums
   * @param {number} first
   * @param {number} end
   */
  addStacks(index, { limbs }, first, end) {
    this.add(index, limbs[2 * end] - limbs[2 * first], limbs[2 * end + 1] - limbs[2 * first + 1]);
  }

  /** @param {number} index */
  about(index) {
    return this.limbs[2 * index] + this.limbs[2 * index + 1] * LIMB;
  }

  /** @param {number} index */
  exactly(index) {
    return BigInt(this.limbs[2 * index]) + BigInt(this.limbs[2 * index + 1]) * BigInt(LIMB);
  }
}

/** Running sums over the stacks. Those below a node are neighbours, so a node's weight is one subtraction. */
class StackSums extends Amounts {
  /**
   * @param {Amounts} amounts by stack
   * @param {Uint8Array} [only] by stack: whether it counts
   */
  constructor(amounts, only) {
    const stacks = amounts.limbs.length / 2;
    super(stacks + 1);
    const { limbs } = this;
    for (let at = 0; at < 2 * stacks; at++)
      limbs[at + 2] = limbs[at] + (!only || only[at >> 1] ? amounts.limbs[at] : 0);
    this.amounts = amounts;
    this.whole = this.about(stacks);
  }

  /**
   * @param {number} first
   * @param {number} end
   */
  between(first, end) {
    const { limbs } = this;
    return limbs[2 * end] - limbs[2 * first] + (limbs[2 * end + 1] - limbs[2 * first + 1]) * LIMB;
  }
}
