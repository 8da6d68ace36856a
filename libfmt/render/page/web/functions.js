// Weights by function. A stack counts once for a function, however often it recurs there.

/** Amounts by name, for the profile and for its base. */
class Tally {
  /**
   * @param {Profile} profile
   * @param {Selected} selected
   */
  constructor({ names }, selected) {
    this.selected = selected;
    this.value = new Amounts(names.length);
    this.base = new Amounts(selected.base ? names.length : 0);
    /** By name: the stack after the last one that it counts. */
    this.reached = new Int32Array(names.length);
  }

  /**
   * Ranges must come in preorder, so that one inside an earlier one is seen to be counted already.
   * @param {number} name
   * @param {number} first
   * @param {number} end
   */
  add(name, first, end) {
    if (first < this.reached[name]) return;
    this.reached[name] = end;
    this.value.addStacks(name, this.selected.value, first, end);
    if (this.selected.base) this.base.addStacks(name, this.selected.base, first, end);
  }

  /**
   * Its share, or in a comparison the change of that.
   * @param {number} name
   */
  share(name) {
    const { base, whole, baseWhole } = this.selected;
    return this.value.about(name) / whole - (base ? this.base.about(name) / baseWhole : 0);
  }

  /** The names that have a weight. */
  names() {
    return [...this.reached.keys()].filter(
      (name) => this.value.about(name) || (this.selected.base && this.base.about(name)),
    );
  }
}

/**
 * @param {Profile} profile
 * @param {Selected} selected
 */
function tallyFunctions(profile, selected) {
  const { nodes, stacks, name, first, end, leaf } = profile.tree;
  const self = new Tally(profile, selected);
  const total = new Tally(profile, selected);
  for (let stack = 0; stack < stacks; stack++) self.add(name[leaf[stack]], stack, stack + 1);
  for (let node = 1; node < nodes; node++) {
    if (hasWeight(selected, first[node], end[node])) total.add(name[node], first[node], end[node]);
    else node = leaf[end[node] - 1];
  }
  return { self, total };
}

/**
 * A function's calls to itself are left out.
 * @param {Profile} profile
 * @param {Selected} selected
 * @param {number} chosen
 */
function tallyNeighbours(profile, selected, chosen) {
  const { nodes, name, parent, first, end } = profile.tree;
  const callers = new Tally(profile, selected);
  const callees = new Tally(profile, selected);
  for (let node = 1; node < nodes; node++) {
    const caller = name[parent[node]];
    if (!parent[node] || caller === name[node]) continue;
    if (name[node] === chosen) callers.add(caller, first[node], end[node]);
    if (caller === chosen) callees.add(name[node], first[node], end[node]);
  }
  return { callers, callees };
}
