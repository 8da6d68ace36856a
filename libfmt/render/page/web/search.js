// Search: which names and stacks match, and the matching boxes in turn.

const MATCHES_COUNTED_AHEAD = 50;

/**
 * Tests for a name, from the strictest reading of a search to the loosest. Plain text comes before a pattern, so
 * that `byte[]` and `Map$Entry` need no escaping. Dots and slashes stand for each other in it.
 * @param {string} typed
 */
function readingsOf(typed) {
  // A line of a Java stack trace stands for its method.
  const text = typed.trim().replace(/^at (?:[\w.@]+\/+)?(\S+)\(.*\)$/, "$1");
  const literal = text.replace(/[\\^$*+?()[\]{}|]/g, "\\$&").replace(/[./]/g, "[./]");
  // The name of a frame such as [truncated] is no class of characters, even where the profile lacks it.
  const pattern = /^\[[\w =]+\]$/.test(text) ? literal : text.replace(/(?<!\\)\$(?=[\w$])/g, "\\$$");
  if (text.startsWith("(?i)")) return [{ source: pattern.slice(4), flags: "i", hint: "" }];
  // Case counts only in a text that has capitals, and only if that finds something.
  const hasCapitals = text !== text.toLowerCase();
  return [
    ...(hasCapitals ? [literal, pattern] : []).map((source) => ({ source, flags: "", hint: "" })),
    ...[literal, pattern].map((source) => ({
      source,
      flags: "i",
      hint: hasCapitals ? ", ignoring case" : "",
    })),
  ];
}

/**
 * Takes the first reading that matches any name. `problem` says why there is none.
 * @param {Profile} profile
 * @param {string} text
 */
function findMatches({ names, tree }, text) {
  const byName = new Uint8Array(names.length);
  let problem = "No function matches";
  for (const { source, flags, hint } of readingsOf(text)) {
    try {
      const pattern = new RegExp(source, flags);
      names.forEach((name, i) => (byName[i] = Number(pattern.test(name))));
    } catch {
      problem = "No such name, and no valid pattern";
    }
    if (byName.includes(1)) return { byName, byStack: stacksHolding(tree, byName), hint, problem: "" };
  }
  return { byName, byStack: new Uint8Array(tree.stacks), hint: "", problem };
}

/** @typedef {ReturnType<typeof findMatches>} Matches */

/**
 * The selection's sums over the stacks that match.
 * @param {Selected} selected
 * @param {Matches} matches
 */
function matchedSums({ scale, series: all, width }, { byStack }) {
  const series = all.map(({ amounts }) => new StackSums(amounts, byStack));
  return { scale, series, width: width === all[0] ? series[0] : new StackSums(width.amounts, byStack) };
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
    const { found } = this;
    while (found.length <= this.at + MATCHES_COUNTED_AHEAD && this.findAnother());
    const wanted = this.at + step;
    // Going back from the first would take finding them all, unless that is done.
    this.at = wanted < 0 ? (this.waiting.length ? 0 : found.length - 1) : wanted < found.length ? wanted : 0;
    return found[this.at];
  }

  position() {
    return `${this.at + 1} of ${this.found.length}${this.waiting.length ? "+" : ""}`;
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
