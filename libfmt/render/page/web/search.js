// Search: which names and stacks match, and the matching boxes in turn.

/**
 * A name matches if it has the text itself, so that `byte[]` needs no escaping, or a match of it as a pattern.
 * @param {Profile} profile
 * @param {string} text
 */
function findMatches({ names, tree }, text) {
  /** @type {RegExp | undefined} */
  let pattern;
  try {
    pattern = text.startsWith("(?i)") ? new RegExp(text.slice(4), "i") : new RegExp(text);
  } catch {
    // Half a pattern is only text.
  }
  const byName = new Uint8Array(names.length);
  names.forEach((name, i) => (byName[i] = Number(name.includes(text) || Boolean(pattern?.test(name)))));
  const byStack = new Uint8Array(tree.stacks);
  eachOutermost(tree, byName, (node) => {
    for (let stack = tree.first[node]; stack < tree.end[node]; stack++) byStack[stack] = 1;
  });
  return { byName, byStack };
}

/** @typedef {ReturnType<typeof findMatches>} Matches */

/**
 * The selection's sums over the stacks that match.
 * @param {Selected} selected
 * @param {Matches} matches
 */
function matchedSums({ value, base, width }, { byStack }) {
  const matched = new StackSums(value.amounts, byStack);
  return {
    value: matched,
    base: base && new StackSums(base.amounts, byStack),
    width: width === value ? matched : new StackSums(width.amounts, byStack),
  };
}

/** Finds the outermost matching boxes, widest first, and makes no more boxes than that takes. */
class MatchTour {
  /** @type {Box[]} */
  found = [];
  at = -1;

  /**
   * @param {Boxes} boxes
   * @param {Matches} matches
   * @param {StackSums} matchedWidth
   */
  constructor(boxes, matches, matchedWidth) {
    this.boxes = boxes;
    this.matches = matches;
    this.matchedWidth = matchedWidth;
    /** Boxes still to look into, by rising matched width, which no match inside them can exceed. */
    this.waiting = [{ box: boxes.root, bound: Infinity }];
  }

  findAnother() {
    const { boxes, waiting } = this;
    for (let next; (next = waiting.pop());) {
      if (this.matches.byName[next.box.name]) return this.found.push(next.box);
      for (const box of boxes.childrenOf(next.box)) {
        const bound = boxes.about(box, this.matchedWidth);
        if (bound)
          waiting.splice(
            countUpTo(waiting, (item) => item.bound, bound),
            0,
            { box, bound },
          );
      }
    }
    return 0;
  }

  /**
   * @param {number} step 1 or -1
   * @returns {Box | undefined}
   */
  move(step) {
    const wanted = Math.max(this.at + step, 0);
    this.at = wanted < this.found.length || this.findAnother() ? wanted : 0;
    return this.found[this.at];
  }
}

/**
 * How many items of a sorted list have a key of at most `limit`.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} key
 * @param {number} limit
 */
function countUpTo(items, key, limit) {
  let low = 0;
  for (let high = items.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (key(items[middle]) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
