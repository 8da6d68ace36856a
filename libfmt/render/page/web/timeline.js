// The timeline: the selection's weight over time, and the span that the graph shows. Positions are slices.

const NARROWEST_BAR = 3;
const FEWEST_BARS = 50;
const AXIS_HEIGHT = 14;

/**
 * @param {Profile} profile
 * @param {Kind} kind
 * @param {number} role
 * @param {Uint8Array} kept by row
 * @param {Uint8Array} [only] by stack
 */
function sumBySlice({ slices }, kind, role, kept, only) {
  const { rows, stack, firstCell, slice, pair, values } = kind.samples();
  const sums = new Float64Array(slices);
  for (let row = 0; row < rows; row++) {
    if (!kept[row] || (only && !only[stack[row]])) continue;
    for (let cell = firstCell[row]; cell < firstCell[row + 1]; cell++)
      sums[slice[cell]] += Math.abs(values[role].about(pair[cell]));
  }
  return sums;
}

/**
 * The slices between two times in milliseconds, or all of them if there is none between.
 * @param {Profile} profile
 * @param {string} from
 * @param {string} to
 */
function slicesBetween({ slices, sliceLength }, from, to) {
  const first = Math.max(Math.floor(Number(from) / sliceLength), 0);
  const end = to ? Math.min(Math.ceil(Number(to) / sliceLength), slices) : slices;
  return first < end ? [first, end] : [0, slices];
}

/** @param {number} milliseconds */
function clockText(milliseconds) {
  const seconds = milliseconds / 1000;
  if (seconds >= 86400 && seconds % 3600 === 0) return `${seconds / 3600} h`;
  return seconds >= 600 && seconds % 60 === 0 ? `${seconds / 60} min` : `${seconds} s`;
}

class Timeline {
  area = byId("timeline-area");
  /** @type {HTMLCanvasElement} */
  canvas = byId("timeline");
  /** @type {HTMLInputElement[]} */
  fields = [byId("from"), byId("to")];
  /** @type {Float64Array[]} all that is selected, then what matches the search */
  layers = [];
  span = [0, 0];
  shown = [0, 0];

  /**
   * @param {Profile} profile
   * @param {Navigate} navigate
   */
  constructor(profile, navigate) {
    const { canvas, fields } = this;
    this.profile = profile;
    /** @type {number | undefined} */
    let anchor;
    const texts = () => {
      const [first, end] = this.span;
      return [
        first ? String(first * profile.sliceLength) : "",
        end < profile.slices ? String(end * profile.sliceLength) : "",
      ];
    };
    const chooseSpan = (/** @type {number[]} */ span) => {
      this.span = span;
      navigate({ from: texts()[0], to: texts()[1] });
    };
    new ResizeObserver(() => this.paint()).observe(this.area);
    canvas.onpointerdown = (event) => {
      anchor = event.offsetX;
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = ({ offsetX }) => {
      if (anchor === undefined) return;
      this.span = this.spanBetween(anchor, offsetX);
      this.paint();
    };
    canvas.onpointerup = ({ offsetX }) => {
      if (anchor !== undefined)
        chooseSpan(Math.abs(offsetX - anchor) < 2 ? this.shown : this.spanBetween(anchor, offsetX));
      anchor = undefined;
    };
    for (const field of fields) {
      field.step = String(profile.sliceLength / 1000);
      field.onchange = () => {
        const [from, to] = fields.map(({ value }) => value && String(Math.round(Number(value) * 1000)));
        chooseSpan(slicesBetween(profile, from, to));
      };
    }
    byId("magnify").onclick = () => navigate({ left: texts()[0], right: texts()[1] });
    byId("whole").onclick = () => navigate({ from: "", to: "", left: "", right: "" });
  }

  /**
   * @param {State} state
   * @param {Float64Array[]} layers none for a kind without times
   */
  show({ from, to, left, right }, layers) {
    this.layers = layers;
    this.span = slicesBetween(this.profile, from, to);
    this.shown = slicesBetween(this.profile, left, right);
    byId("time").hidden = !layers.length;
    byId("magnify").toggleAttribute("disabled", String(this.span) === String(this.shown));
    byId("whole").toggleAttribute("disabled", !(from || to || left || right));
    this.paint();
  }

  pixelsPerSlice() {
    return Math.max(this.area.clientWidth, 1) / (this.shown[1] - this.shown[0]);
  }

  /** Bars are as narrow as looks well, but wider where samples are few, since a comb shows no trend. */
  slicesInBar() {
    const sums = this.layers[0].subarray(this.shown[0], this.shown[1]);
    const filled = sums.reduce((count, sum) => count + Math.sign(sum), 0);
    const bars = Math.min(
      Math.max(filled > sums.length / 2 ? filled : filled / 4, FEWEST_BARS),
      this.area.clientWidth / NARROWEST_BAR,
    );
    return Math.ceil(sums.length / Math.max(bars, 1));
  }

  /**
   * The slices between two positions on the canvas.
   * @param {number} a
   * @param {number} b
   */
  spanBetween(a, b) {
    const [first, end] = this.shown;
    const sliceAt = (/** @type {number} */ x) =>
      Math.min(first + Math.floor(Math.max(x, 0) / this.pixelsPerSlice()), end - 1);
    return [sliceAt(Math.min(a, b)), sliceAt(Math.max(a, b)) + 1];
  }

  paint() {
    if (!this.layers.length) return;
    const {
      area,
      span,
      shown: [first, end],
      profile: { sliceLength },
    } = this;
    const context = prepareCanvas(this.canvas, area.clientWidth, area.clientHeight);
    const perSlice = this.pixelsPerSlice();
    const slicesInBar = this.slicesInBar();
    const floor = area.clientHeight - AXIS_HEIGHT;
    this.fields.forEach((field, i) => (field.value = String((span[i] * sliceLength) / 1000)));
    const bars = this.layers.map((sums) => {
      const heights = new Float64Array(Math.ceil((end - first) / slicesInBar));
      for (let slice = first; slice < end; slice++)
        heights[Math.floor((slice - first) / slicesInBar)] += sums[slice];
      return heights;
    });
    const highest = Math.max(...bars[0]);
    const [from, to] = span.map((slice) => Math.round((slice - first) * perSlice));

    bars.forEach((heights, layer) => {
      context.fillStyle = layer ? MATCH_COLOUR : themeColour("bars");
      heights.forEach((sum, bar) => {
        const height = sum && Math.max((sum / highest) * floor, 1);
        const [left, right] = [bar, bar + 1].map(
          (edge) => Math.round(edge * slicesInBar * perSlice * devicePixelRatio) / devicePixelRatio,
        );

        context.fillRect(left, floor - height, right - left, height);
      });
    });
    context.fillStyle = themeColour("paper");
    context.globalAlpha = 0.65;
    context.fillRect(0, 0, from, floor);
    context.fillRect(to, 0, Math.max(area.clientWidth - to, 0), floor);
    context.globalAlpha = 1;
    context.fillStyle = themeColour("accent");
    if (span[0] > first || span[1] < end) for (const x of [from, to - 1]) context.fillRect(x, 0, 1, floor);
    this.paintAxis(context, floor, perSlice / sliceLength);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} y
   * @param {number} perMillisecond
   */
  paintAxis(context, y, perMillisecond) {
    const [start, end] = this.shown.map((slice) => slice * this.profile.sliceLength);
    const least = 80 / perMillisecond;
    const unit = [3600000, 60000].find((length) => least > length / 2) ?? 1;
    const power = unit * 10 ** Math.max(Math.floor(Math.log10(least / unit)), 0);
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    context.fillStyle = themeColour("faint");
    context.font = "10px system-ui, sans-serif";
    for (let time = Math.ceil(start / step) * step; time < end; time += step) {
      const x = Math.round((time - start) * perMillisecond);
      context.fillRect(x, y, 1, 5);
      const text = clockText(time);
      if (x + 3 + context.measureText(text).width < this.area.clientWidth)
        context.fillText(text, x + 3, y + 9);
    }
  }
}
