// The call tree. Nodes are in preorder and node 0 is the root. The stacks through a node are those from its
// `first` up to its `end`, and each stack ends in a `leaf` of its own.

const RECENT_CALLEES = 8;

/** Builds a tree stack by stack: leave the frames that the last stack does not share, and enter the rest. */
class Tree {
  nodes = 1;
  stacks = 0;
  /** The end of the path that is being built. */
  at = 0;

  /**
   * @param {number} mostNodes
   * @param {number} stacks
   */
  constructor(mostNodes, stacks) {
    this.name = new Int32Array(mostNodes);
    this.type = new Uint8Array(mostNodes);
    this.parent = new Int32Array(mostNodes);
    this.first = new Int32Array(mostNodes);
    this.end = new Int32Array(mostNodes).fill(stacks);
    this.leaf = new Int32Array(stacks);
  }

  /**
   * @param {number} name
   * @param {number} type
   */
  enter(name, type) {
    const node = this.nodes++;
    this.name[node] = name;
    this.type[node] = type;
    this.parent[node] = this.at;
    this.first[node] = this.stacks;
    this.at = node;
  }

  leave() {
    this.end[this.at] = this.stacks;
    this.at = this.parent[this.at];
  }

  endStack() {
    this.leaf[this.stacks++] = this.at;
  }
}

/**
 * @param {Reader} reader
 * @param {Header} header
 */
function readTree(reader, { frameNames, frameTypes }) {
  const [stacks, nodes] = [reader.number(), reader.number()];
  const [shapes, codes] = [reader.block(), reader.block()];
  const tree = new Tree(nodes, stacks);
  const recent = new Int32Array(frameNames.length * RECENT_CALLEES);
  const [nameOf, typeOf] = [Int32Array.from(frameNames), Uint8Array.from(frameTypes)];
  const path = [0];
  // Browsers compile a function that is called often much sooner than one long loop.
  const readStack = (/** @type {number} */ depth) => {
    for (let up = shapes.number(); up > 0; up--, depth--) tree.leave();
    for (let added = shapes.number(); added > 0; added--) {
      const callees = path[depth] * RECENT_CALLEES;
      const code = codes.number();
      const frame = code < RECENT_CALLEES ? recent[callees + code] : code - RECENT_CALLEES;
      for (let at = callees + Math.min(code, RECENT_CALLEES - 1); at > callees; at--)
        recent[at] = recent[at - 1];
      recent[callees] = path[++depth] = frame;
      tree.enter(nameOf[frame], typeOf[frame]);
    }
    tree.endStack();
    return depth;
  };
  for (let depth = 0; tree.stacks < stacks;) depth = readStack(depth);
  return tree;
}

/**
 * The same stacks with only the user's own frames, below the roots that labels gave them.
 * @param {Profile} profile
 * @returns {Profile}
 */
function withOwnCodeOnly(profile) {
  const { tree: all, isOwn, labelRoots, noOwnCode } = profile;
  const tree = new Tree(all.nodes + all.stacks, all.stacks);
  // By node of `all`: how many of the frames down to it stay. `path` has those frames.
  const kept = new Int32Array(all.nodes);
  const path = [0];
  let [depth, shared] = [0, 0];
  for (let node = 1; node < all.nodes; node++) {
    const above = kept[all.parent[node]];
    kept[node] = above + Number(above < labelRoots || isOwn[all.name[node]]);
    shared = Math.min(shared, above);
    if (kept[node] > above) path[above] = node;
    if (all.leaf[tree.stacks] !== node) continue;
    const hasOwn = kept[node] > labelRoots;
    for (shared = Math.min(shared, kept[node] - Number(hasOwn)); depth > shared; depth--) tree.leave();
    for (; depth < kept[node]; depth++) tree.enter(all.name[path[depth]], all.type[path[depth]]);
    shared = depth;
    if (!hasOwn) {
      tree.enter(noOwnCode, UNKNOWN);
      depth++;
    }
    tree.endStack();
  }
  return { ...profile, tree };
}

/**
 * Visits the nodes with a marked name that have no such node above them.
 * @param {Tree} tree
 * @param {Uint8Array} marked by name
 * @param {(node: number) => void} visit
 */
function eachOutermost({ nodes, name, leaf, end }, marked, visit) {
  for (let node = 1; node < nodes; node++) {
    if (!marked[name[node]]) continue;
    visit(node);
    node = leaf[end[node] - 1];
  }
}

/**
 * By stack: whether it holds a marked name.
 * @param {Tree} tree
 * @param {Uint8Array} marked by name
 */
function stacksHolding(tree, marked) {
  const holds = new Uint8Array(tree.stacks);
  eachOutermost(tree, marked, (node) => {
    for (let stack = tree.first[node]; stack < tree.end[node]; stack++) holds[stack] = 1;
  });
  return holds;
}

/**
 * @param {Profile} profile
 * @param {number} name
 */
function markingOnly({ names }, name) {
  return new Uint8Array(names.length).fill(1, name, name + 1);
}
