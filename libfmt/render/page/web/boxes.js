// The graph's boxes, made as they are needed. A box merges the nodes that have the same names on their way
// from the graph's root, whether that way leads to callees or to callers.

/**
 * @typedef {object} Box
 * @property {number} name -1 for "all"
 * @property {number} level
 * @property {number} width
 * @property {number} from where its members start in `Boxes.members`
 * @property {number} to
 * @property {Box | undefined} parent
 * @property {Box[] | undefined} children
 * @property {string} colour empty until drawn
 */

/** Triples of a node and the range of stacks that it stands for in its box. */
class Members {
  items = new Int32Array(3 * 1024);
  length = 0;

  /** @param {number} extra */
  reserve(extra) {
    if (this.length + extra <= this.items.length) return;
    const items = new Int32Array(2 * (this.length + extra));
    items.set(this.items.subarray(0, this.length));
    this.items = items;
  }

  /**
   * @param {number} node
   * @param {number} first
   * @param {number} end
   */
  push(node, first, end) {
    this.reserve(3);
    this.items[this.length++] = node;
    this.items[this.length++] = first;
    this.items[this.length++] = end;
  }
}

/** @param {Box} box */
function pathTo(box) {
  const path = [box];
  for (let above = box.parent; above; above = above.parent) path.push(above);
  return path.reverse();
}

class Boxes {
  members = new Members();
  found = new Members();

  /**
   * @param {Profile} profile
   * @param {Selected} selected
   * @param {boolean} upward
   * @param {number} focus the name to start at, or -1
   * @param {string} order "name" or "width"
   */
  constructor(profile, selected, upward, focus, order) {
    const { tree, names, ranks } = profile;
    this.profile = profile;
    this.selected = selected;
    this.upward = upward;
    /** Frames from labels stay at the root, so stacks are turned only below them. */
    this.turningLevel = upward && focus < 0 ? profile.labelRoots : -1;
    this.slots = new Int32Array(names.length).fill(-1);
    /** @type {(a: Box, b: Box) => number} */
    const byName = (a, b) => ranks[a.name] - ranks[b.name];
    /** @type {(a: Box, b: Box) => number} */
    this.compare = order === "width" ? (a, b) => b.width - a.width || byName(a, b) : byName;
    if (focus < 0) {
      this.members.push(0, 0, tree.stacks);
    } else {
      eachOutermost(tree, markingOnly(profile, focus), (node) =>
        this.members.push(node, tree.first[node], tree.end[node]),
      );
    }
    /** @type {Box} */
    this.root = {
      name: focus,
      level: 0,
      width: 0,
      from: 0,
      to: this.members.length,
      parent: undefined,
      children: undefined,
      colour: "",
    };
    this.root.width = this.about(this.root, selected.width);
  }

  /** @param {Box} box */
  nameOf({ name }) {
    return name < 0 ? "all" : visible(this.profile.names[name]);
  }

  /**
   * @param {Box} box
   * @param {StackSums} sums
   */
  about({ from, to }, sums) {
    const { items } = this.members;
    let sum = 0;
    for (let at = from; at < to; at += 3) sum += sums.between(items[at + 1], items[at + 2]);
    return sum;
  }

  /**
   * The box's exact weight, as item 0 of a tally.
   * @param {Box} box
   * @param {StackSums[]} series
   * @param {boolean} [self] count only the stacks that end here
   */
  weigh({ from, to }, series, self) {
    const { items } = this.members;
    const { leaf } = this.profile.tree;
    const amounts = series.map((sums) => {
      const sum = new Amounts(1);
      for (let at = from; at < to; at += 3) {
        const first = items[at + 1];
        sum.addStacks(0, sums, first, self ? first + Number(leaf[first] === items[at]) : items[at + 2]);
      }
      return sum;
    });
    return new Tally(this.selected.scale, amounts);
  }

  /**
   * By frame type, its part of the box's width.
   * @param {Box} box
   */
  typeMix({ from, to, width }) {
    const { items } = this.members;
    const mix = FRAME_TYPES.map(() => 0);
    for (let at = from; at < to; at += 3)
      mix[this.profile.tree.type[items[at]]] +=
        this.selected.width.between(items[at + 1], items[at + 2]) / width;
    return mix;
  }

  /** @param {number} node */
  isLabelRoot(node) {
    for (let depth = 0; node && depth < this.profile.labelRoots; depth++)
      node = this.profile.tree.parent[node];
    return !node;
  }

  /**
   * Fills `found` with what comes after each member. Stacks without weight on either side are left behind.
   * @param {Box} box
   */
  findNext({ from, to, level }) {
    const { nodes, parent, first, end, leaf } = this.profile.tree;
    const {
      found,
      members: { items },
      selected,
    } = this;
    /** @type {(node: number, low: number, high: number) => void} */
    const offer = (node, low, high) => {
      if (hasWeight(selected, low, high)) found.push(node, low, high);
    };
    found.length = 0;
    for (let at = from; at < to; at += 3) {
      const node = items[at];
      if (!this.upward || level < this.turningLevel) {
        for (let child = node + 1; child < nodes && parent[child] === node; child = leaf[end[child] - 1] + 1)
          offer(child, first[child], end[child]);
      } else if (level === this.turningLevel) {
        for (let stack = first[node]; stack < end[node]; stack++)
          if (leaf[stack] !== node) offer(leaf[stack], stack, stack + 1);
      } else if (this.turningLevel > 0 ? !this.isLabelRoot(parent[node]) : parent[node]) {
        found.push(parent[node], items[at + 1], items[at + 2]);
      }
    }
  }

  /** @param {Box} box */
  childrenOf(box) {
    if (box.children) return box.children;
    this.findNext(box);
    const {
      found: { items, length },
      members,
      slots,
      selected: { width },
    } = this;
    const names = this.profile.tree.name;
    /** @type {Box[]} */
    const children = [];
    for (let at = 0; at < length; at += 3) {
      const name = names[items[at]];
      if (slots[name] < 0) {
        slots[name] = children.length;
        children.push({
          name,
          level: box.level + 1,
          width: 0,
          from: 0,
          to: 0,
          parent: box,
          children: undefined,
          colour: "",
        });
      }
      const child = children[slots[name]];
      child.width += width.between(items[at + 1], items[at + 2]);
      child.to += 3;
    }
    members.reserve(length);
    for (const child of children) {
      child.from = members.length;
      members.length += child.to;
      child.to = child.from;
    }
    for (let at = 0; at < length; at += 3) {
      const child = children[slots[names[items[at]]]];
      for (let part = 0; part < 3; part++) members.items[child.to++] = items[at + part];
    }
    for (const child of children) slots[child.name] = -1;
    return (box.children = children.filter((child) => child.width).sort(this.compare));
  }

  /**
   * The box that these names lead to, or the last one on their way that has samples.
   * @param {number[]} names
   */
  follow(names) {
    let box = this.root;
    for (const name of names) {
      const child = this.childrenOf(box).find((candidate) => candidate.name === name);
      if (!child) break;
      box = child;
    }
    return box;
  }
}
