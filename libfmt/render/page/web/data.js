// Unpacks the profile. The layout is described in html.h and data_samples.c.

const RECENT_CALLEES = 8;

class Reader {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  static decoder = new TextDecoder("utf-8", { ignoreBOM: true });

  number() {
    let byte = this.bytes[this.at++];
    let value = byte & 127;
    for (let place = 128; byte > 127; place *= 128) {
      byte = this.bytes[this.at++];
      value += (byte & 127) * place;
    }
    return value;
  }

  /**
   * Reads a zigzagged 64-bit value. Its first four bytes are the sign and the low limb.
   * @param {Amounts} amounts
   * @param {number} index
   */
  addValueTo(amounts, index) {
    let low = 0;
    let byte = 128;
    for (let shift = 0; shift < 28 && byte > 127; shift += 7) {
      byte = this.bytes[this.at++];
      low |= (byte & 127) << shift;
    }
    const high = byte > 127 ? this.number() : 0;
    if (low & 1) amounts.add(index, -(low >> 1) - 1, -high);
    else amounts.add(index, low >> 1, high);
  }

  block() {
    const length = this.number();
    return new Reader(this.bytes.subarray(this.at, (this.at += length)));
  }

  text() {
    return Reader.decoder.decode(this.block().bytes);
  }

  /**
   * @template T
   * @param {() => T} item
   */
  list(item) {
    return Array.from({ length: this.number() }, item);
  }
}

/**
 * Nodes are in preorder and node 0 is the root. The stacks through a node are those from `first` up to `end`.
 * @param {Reader} reader
 * @param {{name: number, type: number}[]} frames
 */
function readTree(reader, frames) {
  const stacks = reader.number();
  const nodes = reader.number();
  const shapes = reader.block();
  const codes = reader.block();
  const [name, parent, first, end] = [0, 1, 2, 3].map(() => new Int32Array(nodes));
  const type = new Uint8Array(nodes);
  const leaf = new Int32Array(stacks);
  const idle = reader.block().bytes;
  const frameNames = Int32Array.from(frames, (frame) => frame.name);
  const frameTypes = Uint8Array.from(frames, (frame) => frame.type);
  const recent = new Int32Array(frames.length * RECENT_CALLEES);
  const path = [0];
  let node = 0;
  let depth = 0;
  for (let stack = 0, next = 1; stack < stacks; stack++) {
    for (let up = shapes.number(); up > 0; up--, depth--, node = parent[node]) end[node] = stack;
    for (let added = shapes.number(); added > 0; added--) {
      const callees = path[depth] * RECENT_CALLEES;
      const code = codes.number();
      const frame = code < RECENT_CALLEES ? recent[callees + code] : code - RECENT_CALLEES;
      for (let at = callees + Math.min(code, RECENT_CALLEES - 1); at > callees; at--)
        recent[at] = recent[at - 1];
      recent[callees] = path[++depth] = frame;
      parent[next] = node;
      node = next++;
      name[node] = frameNames[frame];
      type[node] = frameTypes[frame];
      first[node] = stack;
    }
    leaf[stack] = node;
  }
  for (; depth >= 0; depth--, node = parent[node]) end[node] = stacks;
  return { stacks, nodes, name, type, parent, first, end, leaf, idle };
}

/** @param {Reader} reader */
function readColumn(reader) {
  const present = reader.number();
  const column = {
    name: reader.text(),
    unit: reader.text(),
    scale: reader.number(),
    dimension: reader.number(),
    size: reader.number(),
  };
  return present ? column : undefined;
}

/**
 * A row's cells are those from its `firstCell` up to the next row's.
 * @param {number[]} counts
 * @param {Reader[]} blocks
 * @param {boolean} timed
 */
function readSamples([rows, cells, pairs], [rowBlock, sliceBlock, pairBlock, valueBlock], timed) {
  const [stack, group, firstCell] = [rows, rows, rows + 1].map((length) => new Int32Array(length));
  for (let row = 0, at = 0; row < rows; row++) {
    stack[row] = at += rowBlock.number();
    group[row] = rowBlock.number();
    firstCell[row + 1] = firstCell[row] + rowBlock.number();
  }
  const slice = new Int32Array(cells);
  const pair = new Int32Array(cells);
  for (let cell = 0, at = 0, unused = 0; cell < cells; cell++) {
    const step = timed ? sliceBlock.number() : 0;
    slice[cell] = at += (step >>> 1) ^ -(step & 1);
    pair[cell] = (pairBlock.number() || ++unused) - 1;
  }
  const values = [new Amounts(pairs), new Amounts(pairs)];
  for (let index = 0; index < pairs; index++)
    for (const amounts of values) valueBlock.addValueTo(amounts, index);
  return { rows, stack, group, firstCell, slice, pair, values };
}

/** @param {Reader} reader */
function readKind(reader) {
  const name = reader.text();
  const columns = [readColumn(reader), readColumn(reader)];
  const timed = Boolean(reader.number());
  const counts = [0, 1, 2].map(() => reader.number());
  const blocks = [0, 1, 2, 3].map(() => reader.block());
  return {
    name,
    columns,
    timed,
    empty: !counts[0],
    samples: remembering(() => readSamples(counts, blocks, timed)),
  };
}

/**
 * Returns the frame types in use. Annotated text marks all but native code, which is given its type here.
 * @param {{name: number, type: number}[]} frames
 * @param {string[]} names
 */
function settleTypes(frames, names) {
  const types = new Set(frames.map((frame) => frame.type));
  // A class at the leaf is marked as inlined even where no real frame has a type.
  if ([...types].every((type) => type === UNKNOWN || type === INLINED)) return new Set();
  if (types.has(NATIVE) || types.has(CPP)) return types;
  for (const frame of frames.slice(1)) {
    const name = names[frame.name];
    if (frame.type === UNKNOWN && !name.startsWith("["))
      types.add((frame.type = name.includes("::") ? CPP : NATIVE));
  }
  return types;
}

/**
 * By name, its place in their order.
 * @param {string[]} names
 */
function rankNames(names) {
  const ranks = new Int32Array(names.length);
  [...names.keys()]
    .sort((a, b) => (names[a] < names[b] ? -1 : 1))
    .forEach((name, rank) => (ranks[name] = rank));
  return ranks;
}

/** @param {Reader} reader */
function readProfile(reader) {
  const text = () => reader.text();
  const number = () => reader.number();
  const [title, highlight, producer, flags] = [text(), text(), text(), number()];
  const header = {
    title,
    highlight,
    producer,
    reversed: Boolean(flags & 1),
    inverted: Boolean(flags & 2),
    narrowFramesCut: Boolean(flags & 4),
    unscaled: Boolean(flags & 8),
    labelRoots: number(),
    start: number(),
    duration: number(),
    inputs: number(),
    sliceLength: number(),
    slices: number(),
    firstKind: number(),
    firstRole: number(),
    notes: reader.list(text),
  };
  const names = reader.list(text);
  const frames = reader.list(() => ({ name: number(), type: number() }));
  const types = settleTypes(frames, names);
  const groups = reader.list(() => ({ pool: text(), source: text(), isBase: Boolean(number()) }));
  return {
    ...header,
    names,
    ranks: rankNames(names),
    types,
    groups,
    isDiff: groups.some((group) => group.isBase),
    tree: readTree(reader, frames),
    kinds: reader.list(() => readKind(reader)),
  };
}

/** @param {string} base64 */
async function unpackProfile(base64) {
  const binary = atob(base64);
  const packed = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) packed[at] = binary.charCodeAt(at);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return readProfile(new Reader(new Uint8Array(await new Response(stream).arrayBuffer())));
}

/** @typedef {ReturnType<typeof readProfile>} Profile */
/** @typedef {ReturnType<typeof readKind>} Kind */
/** @typedef {NonNullable<ReturnType<typeof readColumn>>} Column */
