// Unpacks the profile. The layout is described in page.h and samples.c.

/**
 * @typedef {{name: string, noun: string, scale: number, dimension: number, size: number, workRatio: number}} Column
 *   A comparison goes by weights if `workRatio` is not 0: the new side did that many times the work of the base.
 * @typedef {[time: number, length: number, value: number, cause: string]} Point
 * @typedef {{name: string, source: string, points: Point[]}} Track
 * @typedef {{name: string, columns: (Column | null)[], timed: boolean, setsIdleAside: boolean}} KindHeader
 */

/**
 * @typedef {object} Finding a sentence of the report, and what it is about
 * @property {string} type
 * @property {string} text
 * @property {string} [kind]
 * @property {number} [from]
 * @property {number} [to]
 * @property {string} [name] of a function
 * @property {string} [label]
 * @property {string} [value] of that label
 */

/**
 * @typedef {object} Header times are in milliseconds
 * @property {string} title
 * @property {string} highlight
 * @property {string} producer
 * @property {string[]} notes
 * @property {boolean} reversed
 * @property {boolean} inverted
 * @property {boolean} narrowFramesCut
 * @property {boolean} unscaled
 * @property {boolean} isDiff
 * @property {number} labelRoots
 * @property {string} start
 * @property {number} duration
 * @property {number} inputs
 * @property {number} sliceLength
 * @property {number} slices
 * @property {string} firstKind
 * @property {string} firstWeight
 * @property {KindHeader[]} kinds
 * @property {string[]} names
 * @property {number[]} isOwn by name
 * @property {number[]} frameNames
 * @property {number[]} frameTypes
 * @property {[key: string, value: string][]} labels
 * @property {string[]} numberedKeys the labels whose values have numbers in place of their names
 * @property {number[][]} groups each a list of labels
 * @property {number[]} isBase by group
 * @property {Track[]} tracks
 * @property {Finding[]} findings
 * @property {{kind: string, type: string, text: string}[]} caveats
 * @property {string[]} oddSources
 * @property {{column: string, self: number[], total: number[]}[]} runNoise
 */

class Reader {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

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

  /** @returns {Header} */
  header() {
    const end = this.bytes.indexOf(10, this.at);
    return JSON.parse(new TextDecoder().decode(this.bytes.subarray(this.at, (this.at = end + 1))));
  }
}

/**
 * The cells that last beyond their slice, in the order of all cells.
 * @param {Reader} block
 * @param {number} count
 * @param {Int32Array} firstCell by row
 */
function readLasting(block, count, firstCell) {
  const [cell, row] = [new Int32Array(count), new Int32Array(count)];
  const [lead, length] = [new Float64Array(count), new Float64Array(count)];
  for (let i = 0, at = 0, owner = 0; i < count; i++) {
    cell[i] = at += block.number();
    while (firstCell[owner + 1] <= at) owner++;
    row[i] = owner;
    lead[i] = block.number();
    length[i] = block.number();
  }
  return { cell, row, lead, length };
}

/**
 * A row's cells are those from its `firstCell` up to the next row's.
 * @param {number[]} counts
 * @param {Reader[]} blocks
 * @param {number} sliceNanos 0 for a kind without times
 */
function readSamples([rows, cells, pairs, lastingCells], blocks, sliceNanos) {
  const [rowBlock, sliceBlock, pairBlock, valueBlock, lastingBlock, varianceBlock] = blocks;
  const [stack, group, firstCell] = [rows, rows, rows + 1].map((length) => new Int32Array(length));
  const idle = new Uint8Array(rows);
  for (let row = 0, at = 0; row < rows; row++) {
    stack[row] = at += rowBlock.number();
    const groupAndIdle = rowBlock.number();
    group[row] = groupAndIdle >>> 1;
    idle[row] = groupAndIdle & 1;
    firstCell[row + 1] = firstCell[row] + rowBlock.number();
  }
  const slice = new Int32Array(cells);
  const pair = new Int32Array(cells);
  for (let cell = 0, at = 0, unused = 0; cell < cells; cell++) {
    const step = sliceNanos ? sliceBlock.number() : 0;
    slice[cell] = at += (step >>> 1) ^ -(step & 1);
    pair[cell] = (pairBlock.number() || ++unused) - 1;
  }
  const values = [new Amounts(pairs), new Amounts(pairs)];
  for (let index = 0; index < pairs; index++)
    for (const amounts of values) valueBlock.addValueTo(amounts, index);
  const lasting = readLasting(lastingBlock, lastingCells, firstCell);
  const variances = new Float64Array(varianceBlock.bytes.slice().buffer);
  const beginsEarly = lasting.lead.some((lead) => lead > sliceNanos);
  return {
    rows,
    stack,
    group,
    idle,
    firstCell,
    slice,
    pair,
    values,
    lasting,
    variances,
    sliceNanos,
    beginsEarly,
  };
}

/**
 * @param {Reader} reader
 * @param {KindHeader} header
 * @param {number} sliceLength
 */
function readKind(reader, header, sliceLength) {
  const counts = Array.from({ length: 4 }, () => reader.number());
  const blocks = Array.from({ length: 6 }, () => reader.block());
  const samples = remembering(() => readSamples(counts, blocks, header.timed ? sliceLength * 1e6 : 0));
  return { ...header, empty: !counts[0], samples };
}

/**
 * Returns the frame types in use. Annotated text marks all but native code, which is given its type here.
 * @param {Header} header
 */
function settleTypes({ frameTypes, frameNames, names }) {
  const types = new Set(frameTypes);
  // A class at the leaf is marked as inlined even where no real frame has a type.
  if ([...types].every((type) => type === UNKNOWN || type === INLINED)) return new Set();
  if (types.has(NATIVE) || types.has(CPP)) return types;
  frameTypes.forEach((type, frame) => {
    const name = names[frameNames[frame]];
    if (type === UNKNOWN && name && !name.startsWith("["))
      types.add((frameTypes[frame] = name.includes("::") ? CPP : NATIVE));
  });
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
  const header = reader.header();
  const noOwnCode = header.names.push("[no own code]") - 1;
  return {
    ...header,
    noOwnCode,
    isOwn: Uint8Array.from(header.isOwn),
    ranks: rankNames(header.names),
    types: settleTypes(header),
    tree: readTree(reader, header),
    kinds: header.kinds.map((kind) => readKind(reader, kind, header.sliceLength)),
  };
}

/**
 * @param {string} base64
 * @returns {Uint8Array<ArrayBuffer>}
 */
function bytesOfBase64(base64) {
  // Browsers have had this since 2025.
  if ("fromBase64" in Uint8Array) return /** @type {Function} */ (Uint8Array.fromBase64)(base64);
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/** @param {string} base64 */
async function unpackProfile(base64) {
  // A Blob would be simpler, but its bytes go through another process.
  const stream = new Response(bytesOfBase64(base64)).body?.pipeThrough(new DecompressionStream("gzip"));
  return readProfile(new Reader(new Uint8Array(await new Response(stream).arrayBuffer())));
}

/** @typedef {ReturnType<typeof readProfile>} Profile */
/** @typedef {ReturnType<typeof readKind>} Kind */
/** @typedef {ReturnType<typeof readSamples>} Samples */
